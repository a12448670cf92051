/* The reference to every command and option, made from their tables. */
#pragma once

void print_reference(void); /* as Markdown: docs/reference.md */
void print_man_page(void);
