"""Moving labels and translations between files and a workspace."""
