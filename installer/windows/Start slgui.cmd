@echo off
setlocal
set "SLGUI_HOME=%~dp0user data"
start "" "%~dp0python\pythonw.exe" -I -m slgui %*
