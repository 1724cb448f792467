"""U:Ar's messages."""

from functools import partial
from typing import get_args

from bus import CXPMessage
from orchestrator.vcs.workspace import Workspace
from volks.agent.base import BaseVolk
from volks.agent.threads import in_thread, stoppable
from volks.agent.workspaces import Blobs, open_workspace, read_patches
from volks.architect.assessment import assess
from volks.architect.integration import integrate
from volks.architect.interfaces import check_interfaces
from volks.architect.landing.collisions import find_collisions
from volks.architect.landing.combination import Combination
from volks.architect.plans import check_plan
from volks.engines.worker import carry_out
from volks.protocol.batch import FindCollisions
from volks.protocol.gate import Integrate, Verify
from volks.protocol.landing import Combine
from volks.protocol.messages import Payload
from volks.protocol.planning import AssessImpact, CheckPlan
from volks.protocol.tasks import TaskOrder

Request = AssessImpact | CheckPlan | Combine | FindCollisions | Integrate | Verify
_REQUESTS: dict[str, type[Request]] = {kind.subject: kind for kind in get_args(Request)}


class ArchitectVolk(BaseVolk):
    alias = "U:Ar"
    role = "Architect"

    async def process(self, message: CXPMessage) -> list[CXPMessage]:
        if message.subject == TaskOrder.subject:
            return await carry_out(message, self.settings, self.bus)
        if message.subject not in _REQUESTS:
            raise self.unknown_subject(message)
        request, blobs = _REQUESTS[message.subject].read(message), Blobs()
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            answer = await self._answer(request, message, workspace, blobs)
        await blobs.upload(self.bus, message.correlation_id)
        return [answer.following(message, "U:PM")]

    async def _answer(self, request: Request, message: CXPMessage, workspace: Workspace, blobs: Blobs) -> Payload:
        run_id, settings = message.correlation_id, self.settings
        if isinstance(request, AssessImpact):
            return await stoppable(partial(assess, request, message.session_id, workspace, blobs, settings))
        if isinstance(request, FindCollisions):
            return await in_thread(partial(find_collisions, request, workspace, settings))
        if isinstance(request, Combine):
            named = [patch for each in request.reworks.values() for patch in (*each.onto, each.given, *each.mended)]
            by_digest = {patch.digest: await self.bus.blob(run_id, patch.digest) for patch in named}
            return await in_thread(Combination(request, by_digest, workspace, blobs, settings).combine)
        patches = await read_patches(self.bus, run_id, request.patches)
        if isinstance(request, CheckPlan):
            return await in_thread(partial(check_plan, request, patches, workspace, settings))
        if isinstance(request, Integrate):
            return await in_thread(partial(integrate, request, run_id, patches, workspace, blobs))
        return await in_thread(partial(check_interfaces, request, patches, workspace, settings))
