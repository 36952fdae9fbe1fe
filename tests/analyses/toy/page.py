from firemap.ui import layout, studies
from tests.analyses.toy import WeekdaysSummary

layout.finding(f"{studies.current().summary(WeekdaysSummary).busiest} is the busiest.")
