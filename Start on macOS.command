#!/bin/sh
# Double-click to start the dashboard. It runs on Linux too. The first start installs its libraries into this folder.
cd "$(dirname "$0")" || exit 1
PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:$PWD/.uv/bin"

if ! command -v uv >/dev/null && ! { python3 -m venv .uv && .uv/bin/python -m pip install --quiet uv; }; then
  echo "Install Python from https://www.python.org/downloads/ and start this again." >&2
  exit 1
fi

# The Bayesian fits need one of these Pythons. Where none can be had, the rest runs on any from 3.11.
python=">=3.11,<3.15"
uv python find "$python" >/dev/null 2>&1 || uv python install --no-bin "$python" || python=">=3.11"
# Compiling ahead would look through every library at each start. Python compiles what it needs, once.
exec uv run --frozen --no-dev --no-compile-bytecode --python "$python" qcanalysis "$@"
