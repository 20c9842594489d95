@echo off
setlocal
if exist "%~dp0user data" set "SLGUI_HOME=%~dp0user data"
"%~dp0python\python.exe" -I -m slgui %*
