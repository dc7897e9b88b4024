"""What a change probably still has to touch. `report.assess` is the way in."""
