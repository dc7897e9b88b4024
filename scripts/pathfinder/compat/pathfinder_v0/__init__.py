"""Opening the research that earlier versions of Pathfinder kept."""
