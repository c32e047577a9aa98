"""Users' text made safe to show."""

import html
import re

import streamlit as st

# Streamlit turns these into icons, links, arrows and dashes even when escaped. An invisible joiner keeps them as typed.
_REWRITTEN = re.compile(r":(?=[\w/+-]+:|//)|www(?=\.)|@(?=\w)|[-<>~](?=[->=])")


def escape(text: str) -> str:
    """For whatever Streamlit reads as Markdown: labels, captions, alerts, tabs, and options of pills and radios."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", _REWRITTEN.sub("\\g<0>\u2060", " ".join(text.split())))


def write(style: str, *paragraphs: str) -> None:
    """Plain text, in one of the styles of dashboard.css."""
    st.html("".join(f'<p class="qc-{style}">{html.escape(text)}</p>' for text in paragraphs))
