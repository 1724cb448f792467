"""U:Ar's messages."""

from functools import partial

from bus import CXPMessage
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


class ArchitectVolk(BaseVolk):
    alias = "U:Ar"
    role = "Architect"

    async def process(self, message: CXPMessage) -> list[CXPMessage]:
        if message.subject == TaskOrder.subject:
            return await carry_out(message, self.settings, self.bus)
        handlers = {
            AssessImpact.subject: self._assess,
            CheckPlan.subject: self._check_plan,
            Combine.subject: self._combine,
            FindCollisions.subject: self._find_collisions,
            Integrate.subject: self._integrate,
            Verify.subject: self._verify,
        }
        if message.subject not in handlers:
            raise self.unknown_subject(message)
        blobs = Blobs()
        answer = await handlers[message.subject](message, blobs)
        await blobs.upload(self.bus, message.correlation_id)
        return [answer.following(message, "U:PM")]

    async def _assess(self, message: CXPMessage, blobs: Blobs) -> Payload:
        request = AssessImpact.read(message)
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            return await stoppable(partial(assess, request, message.session_id, workspace, blobs, self.settings))

    async def _check_plan(self, message: CXPMessage, _: Blobs) -> Payload:
        request = CheckPlan.read(message)
        patches = await read_patches(self.bus, message.correlation_id, request.patches)
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            return await in_thread(lambda: check_plan(request, patches, workspace, self.settings))

    async def _combine(self, message: CXPMessage, blobs: Blobs) -> Payload:
        request = Combine.read(message)
        named = [patch for rework in request.reworks.values() for patch in (*rework.onto, rework.given, *rework.mended)]
        patches = {patch.digest: await self.bus.blob(message.correlation_id, patch.digest) for patch in named}
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            return await in_thread(Combination(request, patches, workspace, blobs, self.settings).combine)

    async def _find_collisions(self, message: CXPMessage, _: Blobs) -> Payload:
        request = FindCollisions.read(message)
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            return await in_thread(lambda: find_collisions(request, workspace, self.settings))

    async def _integrate(self, message: CXPMessage, blobs: Blobs) -> Payload:
        request = Integrate.read(message)
        patches = await read_patches(self.bus, message.correlation_id, request.patches)
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            return await in_thread(lambda: integrate(request, message.correlation_id, patches, workspace, blobs))

    async def _verify(self, message: CXPMessage, _: Blobs) -> Payload:
        request = Verify.read(message)
        patches = await read_patches(self.bus, message.correlation_id, request.patches)
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            return await in_thread(lambda: check_interfaces(request, patches, workspace, self.settings))
