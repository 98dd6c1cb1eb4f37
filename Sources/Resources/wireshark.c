#include "embedded.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char bridgefy[] = {
#embed "Plugin/bridgefy.lua"
};
static const unsigned char convertigo[] = {
#embed "Plugin/convertigo.lua"
};
static const unsigned char databridges[] = {
#embed "Plugin/databridges.lua"
};
static const unsigned char eventflit[] = {
#embed "Plugin/eventflit.lua"
};
static const unsigned char migratorydata[] = {
#embed "Plugin/migratorydata.lua"
};
static const unsigned char squall_capture[] = {
#embed "Plugin/squall_capture.lua"
};
static const unsigned char squall_http[] = {
#embed "Plugin/squall_http.lua"
};
static const unsigned char squall_json[] = {
#embed "Plugin/squall_json.lua"
};
static const unsigned char squall_migratorydata_wire[] = {
#embed "Plugin/squall_migratorydata_wire.lua"
};
static const unsigned char squall_protocol[] = {
#embed "Plugin/squall_protocol.lua"
};
static const unsigned char squall_text[] = {
#embed "Plugin/squall_text.lua"
};
static const unsigned char squall_traffic[] = {
#embed "Plugin/squall_traffic.lua"
};
static const unsigned char squall_websocket[] = {
#embed "Plugin/squall_websocket.lua"
};
static const unsigned char colorfilters[] = {
#embed "Profile/colorfilters"
};
static const unsigned char preferences[] = {
#embed "Profile/preferences"
};

#define PLUGIN(name) {#name ".lua", false, name, sizeof name}
#define PROFILE(name) {#name, true, name, sizeof name}

static const EmbeddedFile files[] = {
    PLUGIN(bridgefy),
    PLUGIN(convertigo),
    PLUGIN(databridges),
    PLUGIN(eventflit),
    PLUGIN(migratorydata),
    PLUGIN(squall_capture),
    PLUGIN(squall_http),
    PLUGIN(squall_json),
    PLUGIN(squall_migratorydata_wire),
    PLUGIN(squall_protocol),
    PLUGIN(squall_text),
    PLUGIN(squall_traffic),
    PLUGIN(squall_websocket),
    PROFILE(colorfilters),
    PROFILE(preferences),
};

const EmbeddedFile *squall_embedded_file(size_t index) {
    return index < sizeof files / sizeof *files ? &files[index] : NULL;
}
