/* What a build without npm has in place of the workbench's page. */
const char STUDIO_PAGE[] = "";
