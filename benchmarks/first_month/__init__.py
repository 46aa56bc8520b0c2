"""A first month with bnqa, by the commands of docs/tutorial.md."""
