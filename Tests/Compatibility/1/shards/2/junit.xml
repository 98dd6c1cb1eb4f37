<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="squall" tests="0" failures="0" errors="0" skipped="0">
</testsuites>
