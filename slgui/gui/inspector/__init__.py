"""Looking at curves and analysing them, on their own or in a campaign."""
