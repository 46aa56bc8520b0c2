"""What people read: the card, the report and the tables for a paper."""
