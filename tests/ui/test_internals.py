import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue

from qcanalysis.ui.widgets import internals


@pytest.mark.parametrize("reply", ["file_urls_response", "backend_operation_response"])
def test_the_reply_to_an_upload_or_download_outlasts_the_start_of_a_run(reply):
    internals.protect_transfers()
    queue, awaited, outdated = ForwardMsgQueue(), ForwardMsg(**{reply: {}}), ForwardMsg(page_config_changed={})
    queue.enqueue(outdated)
    queue.enqueue(awaited)
    queue.clear(retain_lifecycle_msgs=True)
    assert queue.flush() == [awaited]
