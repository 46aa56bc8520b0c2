"""Running a team: looking at its work, measuring it, and taking bad work out."""
