"""U:Qa's messages."""

from functools import partial

from bus import CXPMessage
from volks.agent.base import BaseVolk
from volks.agent.threads import in_thread, stoppable
from volks.agent.workspaces import Blobs, open_workspace, read_patches
from volks.config.secrets import provider_keys, redact
from volks.engines.worker import carry_out
from volks.protocol.gate import Verify
from volks.protocol.tasks import TaskOrder
from volks.qa.commit import with_proof
from volks.qa.verification import check_tests


class QualityVolk(BaseVolk):
    alias = "U:Qa"
    role = "Quality Assurance"

    async def process(self, message: CXPMessage) -> list[CXPMessage]:
        if message.subject == TaskOrder.subject:
            return await carry_out(message, self.settings, self.bus)
        if message.subject != Verify.subject:
            raise self.unknown_subject(message)
        request = Verify.read(message)
        patches = await read_patches(self.bus, message.correlation_id, request.patches)
        async with open_workspace(self.settings, self.bus, message.correlation_id, request.source) as workspace:
            checked = await stoppable(lambda stop: check_tests(request, patches, workspace, self.settings, stop))
            if request.result and request.result.objects and checked.proof and not checked.new_failures:
                objects, blobs = await self.bus.blob(message.correlation_id, request.result.objects), Blobs()
                # A test's name may hold a secret as its parameter.
                proof = redact(str(checked.proof), provider_keys(self.settings))
                result = await in_thread(partial(with_proof, request.result, objects, proof, workspace, blobs))
                await blobs.upload(self.bus, message.correlation_id)
                checked = checked.model_copy(update={"result": result})
        return [checked.following(message, "U:PM")]
