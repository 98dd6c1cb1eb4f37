#ifndef SQUALL_PAGE_H
#define SQUALL_PAGE_H

// The files of Script/ as one module, and those of Styles/ as one sheet. They are part of the program.
const char *_Nonnull squall_page_script(void);
const char *_Nonnull squall_page_styles(void);

#endif
