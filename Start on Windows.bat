@echo off
rem Double-click to start the dashboard. The first start installs its libraries into this folder.
setlocal
title qcanalysis
pushd "%~dp0"
set "PATH=%PATH%;%USERPROFILE%\.local\bin;%CD%\.uv\Scripts"

uv --version >nul 2>&1
if not errorlevel 1 goto choose_python
py -3 -m venv .uv >nul 2>&1
if errorlevel 1 python -m venv .uv >nul 2>&1
.uv\Scripts\python.exe -m pip install --quiet uv
if not errorlevel 1 goto choose_python
echo Install Python from https://www.python.org/downloads/ and start this again.
goto failed

:choose_python
rem The Bayesian fits need one of these Pythons. Where none can be had, the rest runs on any from 3.11.
set "UV_PYTHON=>=3.11,<3.15"
rem Some libraries have no build for Arm, where Windows runs Intel's instead.
if /i "%PROCESSOR_ARCHITECTURE%"=="ARM64" set "UV_PYTHON=cpython-3.13-windows-x86_64-none"
uv python find "%UV_PYTHON%" >nul 2>&1
if errorlevel 1 uv python install --no-bin "%UV_PYTHON%"
if errorlevel 1 set "UV_PYTHON=>=3.11"

rem Compiling ahead would look through every library at each start. Python compiles what it needs, once.
uv run --frozen --no-dev --no-compile-bytecode qcanalysis %*
if not errorlevel 1 exit /b 0

:failed
pause
exit /b 1
