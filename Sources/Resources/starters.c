#include "starters.h"

#include <string.h>

#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char bridgefy[] = {
#embed "Starters/bridgefy.yaml" suffix(, 0)
};
static const unsigned char convertigo[] = {
#embed "Starters/convertigo.yaml" suffix(, 0)
};
static const unsigned char databridges[] = {
#embed "Starters/databridges.yaml" suffix(, 0)
};
static const unsigned char eventflit[] = {
#embed "Starters/eventflit.yaml" suffix(, 0)
};
static const unsigned char migratorydata[] = {
#embed "Starters/migratorydata.yaml" suffix(, 0)
};

const unsigned char *squall_starter(const char *protocol) {
    if (strcmp(protocol, "bridgefy") == 0) return bridgefy;
    if (strcmp(protocol, "convertigo") == 0) return convertigo;
    if (strcmp(protocol, "databridges") == 0) return databridges;
    if (strcmp(protocol, "eventflit") == 0) return eventflit;
    if (strcmp(protocol, "migratorydata") == 0) return migratorydata;
    return NULL;
}
