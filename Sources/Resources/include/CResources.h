// CResources embeds the files that Squall needs when it runs, so that the executable works from anywhere.
// A new file must be named in the C file that embeds its folder.

#include "page.h"
#include "starters.h"
#include "wireshark.h"
