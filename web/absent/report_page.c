/* What a build without npm has in place of the report's page. */
const char REPORT_OPENING[] = "", REPORT_CLOSING[] = "";
