#ifndef SQUALL_PAGE_H
#define SQUALL_PAGE_H

// The files of Page/Script/ as one module, and those of Page/Styles/ as one sheet.
const char *_Nonnull squall_page_script(void);
const char *_Nonnull squall_page_styles(void);

#endif
