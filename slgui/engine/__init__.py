"""Planning, metrics, back-tests and dosing. Nothing here touches a file or a window."""
