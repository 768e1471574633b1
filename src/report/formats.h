/* One renderer for each format, behind report_render(). */
#pragma once

#include "src/report/report.h"

char *render_text(const cJSON *record, const ReportStyle *style);
char *render_markdown(const cJSON *record, const ReportStyle *style);
char *render_html(const cJSON *record);
char *render_github(const cJSON *record);
/* `in_page` leaves no angle bracket, so that nothing in the data can end an HTML element. */
char *render_json(const cJSON *value, bool in_page);

cJSON *render_sarif(const cJSON *record);
cJSON *render_gitlab(const cJSON *record);
