/* Reading a request's parts, and making its reply. */
#include "../cli/report.h"
#include "bounded_json.h"
#include "exchange.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *request_header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(exchange_of(request)->connection, MHD_HEADER_KIND, name);
}

const char *request_query(const Request *request, const char *name) {
    return MHD_lookup_connection_value(exchange_of(request)->connection, MHD_GET_ARGUMENT_KIND,
                                       name);
}

json_t *request_json(Request *request) {
    netling_error error;
    json_t *json = bounded_json(request->body, request->size, &error);
    if (!json)
        reply_failure(request, &error);
    return json;
}

/* Without memory there is no response, and the connection is closed. */
static void set_reply(Request *request, unsigned status, const char *type,
                      struct MHD_Response *response, size_t size, bool is_held) {
    Exchange *exchange = exchange_of(request);
    if (exchange->status) {
        MHD_destroy_response(response);
        return;
    }
    exchange->status = response ? status : MHD_HTTP_INTERNAL_SERVER_ERROR;
    exchange->response = response;
    exchange->reply_size = size;
    exchange->reply_is_held = is_held;
    reply_header(request, "Content-Type", type);
    reply_header(request, "X-Content-Type-Options", "nosniff");
    reply_header(request, "Cache-Control", "no-store");
}

void reply_header(Request *request, const char *name, const char *value) {
    struct MHD_Response *response = exchange_of(request)->response;
    const char *earlier = response ? MHD_get_response_header(response, name) : NULL;
    if (earlier)
        MHD_del_response_header(response, name, earlier);
    if (response)
        MHD_add_response_header(response, name, value);
}

void reply(Request *request, unsigned status, const char *type, char *bytes, size_t size) {
    struct MHD_Response *response =
        bytes ? MHD_create_response_from_buffer(size, bytes, MHD_RESPMEM_MUST_FREE) : NULL;
    if (!response)
        free(bytes);
    set_reply(request, status, type, response, size, true);
}

void reply_static(Request *request, const char *type, const void *bytes, size_t size) {
    set_reply(request, MHD_HTTP_OK, type,
              MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_PERSISTENT), size,
              false);
}

void reply_file(Request *request, const char *type, int descriptor) {
    struct stat file = {0};
    struct MHD_Response *response =
        fstat(descriptor, &file) == 0
            ? MHD_create_response_from_fd64((uint64_t)file.st_size, descriptor)
            : NULL;
    if (!response)
        close(descriptor);
    set_reply(request, MHD_HTTP_OK, type, response, (size_t)file.st_size, false);
}

void reply_json(Request *request, unsigned status, json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    reply(request, status, "application/json", text, text ? strlen(text) : 0);
}

static bool reply_fault(Request *request, unsigned status, const netling_error *error) {
    reply_json(request, status,
               json_pack("{so so* so*}", "error", message_json(error->message), "row",
                         error->row ? json_integer((json_int_t)error->row) : NULL, "field",
                         *error->column ? message_json(error->column) : NULL));
    return false;
}

bool reply_error(Request *request, unsigned status, const char *format, ...) {
    netling_error error = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    return reply_fault(request, status, &error);
}

bool reply_failure(Request *request, const netling_error *error) {
    bool is_ours = error->status == NETLING_SYSTEM || error->status == NETLING_NO_MEMORY;
    return reply_fault(request, is_ours ? 500 : 400, error);
}
