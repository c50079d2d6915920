"""The results file and the logs beside it. All SQL is here."""
