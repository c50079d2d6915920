"""Results for people and programs: exports, the HTML report and its live view."""
