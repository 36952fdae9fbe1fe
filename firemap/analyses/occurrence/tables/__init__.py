"""The occurrence analysis's tables."""

from firemap.analyses.occurrence.tables import comparing, daily, learned

TABLES = daily.TABLES | comparing.TABLES | learned.TABLES
