"""Sets slgui up from a checkout, and builds its installers."""
