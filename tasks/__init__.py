"""The stages: plain functions from records to records, with no Prefect and no store."""
