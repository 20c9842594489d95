"""Installing and looking after plugins."""
