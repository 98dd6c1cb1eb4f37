#include "wireshark.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char bridgefy[] = {
#embed "Wireshark/Plugin/bridgefy.lua"
};
static const unsigned char convertigo[] = {
#embed "Wireshark/Plugin/convertigo.lua"
};
static const unsigned char databridges[] = {
#embed "Wireshark/Plugin/databridges.lua"
};
static const unsigned char eventflit[] = {
#embed "Wireshark/Plugin/eventflit.lua"
};
static const unsigned char migratorydata[] = {
#embed "Wireshark/Plugin/migratorydata.lua"
};
static const unsigned char squall_capture[] = {
#embed "Wireshark/Plugin/squall_capture.lua"
};
static const unsigned char squall_http[] = {
#embed "Wireshark/Plugin/squall_http.lua"
};
static const unsigned char squall_json[] = {
#embed "Wireshark/Plugin/squall_json.lua"
};
static const unsigned char squall_migratorydata_wire[] = {
#embed "Wireshark/Plugin/squall_migratorydata_wire.lua"
};
static const unsigned char squall_protocol[] = {
#embed "Wireshark/Plugin/squall_protocol.lua"
};
static const unsigned char squall_text[] = {
#embed "Wireshark/Plugin/squall_text.lua"
};
static const unsigned char squall_traffic[] = {
#embed "Wireshark/Plugin/squall_traffic.lua"
};
static const unsigned char squall_websocket[] = {
#embed "Wireshark/Plugin/squall_websocket.lua"
};
static const unsigned char colorfilters[] = {
#embed "Wireshark/Profile/colorfilters"
};
static const unsigned char preferences[] = {
#embed "Wireshark/Profile/preferences"
};

#define PLUGIN(name) {#name ".lua", false, name, sizeof name}
#define PROFILE(name) {#name, true, name, sizeof name}

static const WiresharkFile files[] = {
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

const WiresharkFile *squall_wireshark_file(size_t index) {
    return index < sizeof files / sizeof *files ? &files[index] : NULL;
}
