// It comes first, since it chooses the features of the C library.
#include "engine.h"

#include <stdlib.h>

#include "javascript.h"
#include "watchdog.h"

// All blocks are in a ring, so that a heap in any state can be freed without running Duktape's code.
typedef struct block {
    _Alignas(max_align_t) struct block *previous;
    struct block *next;
    size_t size;
} block;

struct squall_js {
    block ring;
    size_t room;
    int seconds_limit;
    duk_context *context;
    bool is_loaded;
    bool has_hung;
    // The argument, and then the result.
    squall_js_result call;
};

static void link_block(squall_js *js, block *added) {
    added->previous = &js->ring;
    added->next = js->ring.next;
    added->next->previous = js->ring.next = added;
    js->room -= added->size;
}

static void unlink_block(squall_js *js, block *removed) {
    removed->previous->next = removed->next;
    removed->next->previous = removed->previous;
    js->room += removed->size;
}

static void *resize(void *owner, void *memory, duk_size_t size) {
    squall_js *js = owner;
    block *old = memory ? (block *)memory - 1 : NULL, *new = NULL;
    if (old) unlink_block(js, old);
    if (size == 0) {
        free(old);
    } else if (size <= js->room && (new = realloc(old, sizeof(block) + size))) {
        new->size = size;
        link_block(js, new);
    } else if (old) {
        link_block(js, old);
    }
    return new ? new + 1 : NULL;
}

static void *allocate(void *owner, duk_size_t size) {
    squall_watchdog_check();
    return resize(owner, NULL, size);
}

static void release(void *owner, void *memory) { resize(owner, memory, 0); }

squall_js *squall_js_open(size_t memory_limit, int seconds_limit) {
    squall_js *js = malloc(sizeof(squall_js));
    if (!js) return NULL;
    *js = (squall_js){.ring = {&js->ring, &js->ring, 0}, .room = memory_limit, .seconds_limit = seconds_limit};
    js->context = duk_create_heap(allocate, resize, release, js, NULL);
    if (js->context) return js;
    squall_js_close(js);
    return NULL;
}

void squall_js_close(squall_js *js) {
    while (js->ring.next != &js->ring) release(js, js->ring.next + 1);
    free(js);
}

// The function lies at the bottom of the stack.
static duk_ret_t evaluate(duk_context *context, void *owner) {
    squall_js *js = owner;
    if (js->is_loaded) duk_dup(context, 0);
    duk_push_lstring(context, (const char *)js->call.text, js->call.length);
    if (js->is_loaded) {
        duk_call(context, 1);
    } else {
        duk_eval(context);
    }
    return 1;
}

static void run(void *owner) {
    squall_js *js = owner;
    duk_set_top(js->context, js->is_loaded ? 1 : 0);
    bool returned = duk_safe_call(js->context, evaluate, js, 0, 1) == DUK_EXEC_SUCCESS;
    js->call = (squall_js_result){.ending = returned ? squall_js_returned : squall_js_threw};
    if (returned && !js->is_loaded) {
        js->is_loaded = true;
    } else {
        js->call.text = (const uint8_t *)duk_safe_to_lstring(js->context, -1, &js->call.length);
    }
}

squall_js_result squall_js_run(squall_js *js, const uint8_t *text, size_t length) {
    js->call = (squall_js_result){.text = text, .length = length};
    js->has_hung = js->has_hung || !squall_watched(js->seconds_limit, run, js);
    return js->has_hung ? (squall_js_result){.ending = squall_js_hung} : js->call;
}
