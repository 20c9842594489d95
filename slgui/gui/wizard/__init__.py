"""The wizard that makes a campaign from scratch, a template or a spreadsheet."""
