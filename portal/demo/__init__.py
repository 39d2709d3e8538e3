"""The demo's campus. Its people, courses and activity are made up; its links lead to real public sites."""
