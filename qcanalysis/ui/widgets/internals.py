"""The one use of Streamlit's internals. tests/browser/test_uploads.py fails if they change."""

from streamlit import runtime
from streamlit.typing import UploadedFile


def free_upload(file: UploadedFile) -> None:
    """Streamlit would hold an upload for as long as its tab stays open, even after the uploader is gone."""
    if runtime.exists():
        manager = runtime.get_instance().uploaded_file_mgr
        for session in list(manager.file_storage):  # type: ignore[attr-defined]
            manager.remove_file(session, file.file_id)  # type: ignore[attr-defined]
