"""The work queues and the web app in which people verify, label and review."""
