"""The built-in plugins. They import `slgui.api` alone, as anyone's would."""
