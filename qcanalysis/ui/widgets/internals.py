"""All use of Streamlit's internals. test_internals.py and the browser's test_uploads.py fail if they change."""

from streamlit import runtime
from streamlit.runtime import forward_msg_queue
from streamlit.typing import UploadedFile


def protect_transfers() -> None:
    """Each run first clears the unsent messages. An upload or download whose reply is among them would hang."""
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response", "backend_operation_response"}


def free_upload(file: UploadedFile) -> None:
    """Streamlit would hold an upload for as long as its tab stays open, even after the uploader is gone."""
    if runtime.exists():
        manager = runtime.get_instance().uploaded_file_mgr
        for session in list(manager.file_storage):  # type: ignore[attr-defined]
            manager.remove_file(session, file.file_id)  # type: ignore[attr-defined]
