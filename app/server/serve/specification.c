/* The descriptions of the service: OpenAPI, with the served model's columns, and the XML schema. */
#include "service.h"

#include "../../cli/phrase.h"

#include <string.h>

static const char XML_SCHEMA[] =
    "<?xml version='1.0' encoding='UTF-8'?>\n"
    "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>\n"
    "  <xs:element name='message'>\n"
    "    <xs:complexType>\n"
    "      <xs:choice minOccurs='0' maxOccurs='unbounded'>\n"
    "        <xs:element name='row' type='row'/>\n"
    "        <xs:element ref='weights'/>\n"
    "      </xs:choice>\n"
    "      <!-- In a training message -->\n"
    "      <xs:attribute name='rate' type='xs:double'/>\n"
    "      <xs:attribute name='momentum' type='xs:double'/>\n"
    "      <xs:attribute name='epochs' type='xs:positiveInteger'/>\n"
    "      <xs:attribute name='batch' type='xs:positiveInteger'/>\n"
    "      <!-- In an answer -->\n"
    "      <xs:attribute name='version' type='xs:positiveInteger'/>\n"
    "      <xs:attribute name='stored' type='xs:nonNegativeInteger'/>\n"
    "      <xs:attribute name='repeated' type='xs:boolean'/>\n"
    "      <xs:attribute name='adopted' type='xs:boolean'/>\n"
    "    </xs:complexType>\n"
    "  </xs:element>\n"
    "  <xs:complexType name='row'>\n"
    "    <xs:sequence>\n"
    "      <xs:element name='field' maxOccurs='unbounded'>\n"
    "        <xs:complexType>\n"
    "          <xs:simpleContent>\n"
    "            <xs:extension base='xs:string'>\n"
    "              <xs:attribute name='name' type='xs:string' use='required'/>\n"
    "            </xs:extension>\n"
    "          </xs:simpleContent>\n"
    "        </xs:complexType>\n"
    "      </xs:element>\n"
    "    </xs:sequence>\n"
    "  </xs:complexType>\n"
    "  <xs:element name='weights'>\n"
    "    <xs:complexType>\n"
    "      <xs:sequence>\n"
    "        <xs:element name='network' minOccurs='0' maxOccurs='unbounded'>\n"
    "          <xs:simpleType><xs:list itemType='xs:float'/></xs:simpleType>\n"
    "        </xs:element>\n"
    "      </xs:sequence>\n"
    "      <xs:attribute name='version' type='xs:positiveInteger'/>\n"
    "    </xs:complexType>\n"
    "  </xs:element>\n"
    "</xs:schema>\n";

void get_xml_schema(Request *request) {
    reply_static(request, "application/xml", XML_SCHEMA, sizeof XML_SCHEMA - 1);
}

/* `takes` and `gives` name a schema; one that starts with a capital has an XML form too. */
typedef struct {
    const char *path, *method, *id, *summary;
    const char *takes, *gives;
    bool needs_token;
} Operation;

static const Operation OPERATIONS[] = {
    {"/predict", "post", "predict", "Predict rows, with the served weights or those carried",
     "Question", "Predictions", false},
    {"/learn", "post", "learn", "Store labelled rows; with settings or weights, train at once",
     "Lesson", "Receipt", true},
    {"/model", "get", "getModel", "The served model, as `netling show --json` gives it", NULL,
     "report", false},
    {"/weights", "get", "getWeights", "The served weights", NULL, "Weights", false},
    {"/weights", "put", "putWeights", "Serve these weights, as a new version", "Weights", "Receipt",
     true},
    {"/versions", "get", "getVersions", "The versions that can be restored", NULL, "report", false},
    {"/restore/{version}", "post", "restore", "Serve an earlier version again", NULL, "Receipt",
     true},
    {"/health", "get", "getHealth", "The version, and how far learning has come", NULL, "report",
     false},
    {"/metrics", "get", "getMetrics", "Metrics, in Prometheus's text format", NULL, NULL, false},
    {"/openapi.json", "get", "getOpenApi", "This description", NULL, NULL, false},
    {"/schema.xsd", "get", "getXmlSchema", "The schema of messages in XML", NULL, NULL, false},
};

_Static_assert(sizeof OPERATIONS / sizeof *OPERATIONS == ROUTE_COUNT, "a route is not described");

static json_t *typed(const char *type) {
    return json_pack("{ss}", "type", type);
}

static json_t *list_of(json_t *item) {
    return json_pack("{ss so}", "type", "array", "items", item);
}

static json_t *object_of(json_t *members, json_t *required) {
    return json_pack("{ss so so}", "type", "object", "properties", members, "required", required);
}

/* An object whose only required member is `first`. */
static json_t *message_of(const char *first, json_t *members) {
    return object_of(members, json_pack("[s]", first));
}

static json_t *row_schema(const netling_model *model, size_t columns) {
    json_t *members = json_object(), *required = json_array();
    for (size_t index = 0; index < columns; index++) {
        const netling_column column = column_at(model, index);
        json_t *schema = json_pack(
            "{s[ss]}", "type", strcmp(column.type, "number") == 0 ? "number" : "string", "null");
        json_t *levels = column.level_count ? json_array() : NULL;
        for (size_t level = 0; level < column.level_count; level++)
            json_array_append_new(levels, json_string(column.levels[level]));
        json_object_set_new(schema, "examples", levels);
        json_object_set_new(members, column.name, schema);
        json_array_append_new(required, json_string(column.name));
    }
    return object_of(members, required);
}

static json_t *prediction_schema(const netling_model *model, const netling_options *options) {
    json_t *members = json_object(), *required = json_array();
    for (size_t index = 0; index < netling_model_outputs(model, options); index++) {
        const char *name = netling_model_output(model, options, index);
        const bool is_class = index == 0 && netling_model_class(model, 0);
        json_object_set_new(members, name,
                            json_pack("{s[ss]}", "type", is_class ? "string" : "number", "null"));
        json_array_append_new(required, json_string(name));
    }
    return object_of(members, required);
}

static json_t *weights_schema(void) {
    return list_of(list_of(typed("number")));
}

static json_t *schemas(const netling_model *model, const netling_options *options) {
    json_t *question =
        json_pack("{so so}", "rows", list_of(row_schema(model, netling_model_inputs(model))),
                  "weights", weights_schema());
    json_t *lesson =
        json_pack("{so so so so so so}", "rows", list_of(row_schema(model, column_count(model))),
                  "weights", weights_schema(), "rate", typed("number"), "momentum", typed("number"),
                  "epochs", typed("integer"), "batch", typed("integer"));
    json_t *predictions = json_pack("{so so}", "version", typed("integer"), "rows",
                                    list_of(prediction_schema(model, options)));
    json_t *weights =
        json_pack("{so so}", "version", typed("integer"), "weights", weights_schema());
    json_t *receipt = json_pack("{so so so so so}", "version", typed("integer"), "stored",
                                typed("integer"), "repeated", typed("boolean"), "adopted",
                                typed("boolean"), "weights", weights_schema());
    json_t *refusal = json_pack("{so so so}", "error", typed("string"), "row", typed("integer"),
                                "field", typed("string"));
    return json_pack("{so so so so so so so}", "Question", message_of("rows", question), "Lesson",
                     message_of("rows", lesson), "Predictions", message_of("version", predictions),
                     "Weights", message_of("weights", weights), "Receipt",
                     message_of("version", receipt), "report",
                     message_of("version", json_pack("{so}", "version", typed("integer"))),
                     "refusal", message_of("error", refusal));
}

static json_t *content_of(const char *schema) {
    if (!schema)
        return NULL;
    const bool has_rows = strstr("Question Lesson Predictions", schema) != NULL;
    return json_pack("{s{s{ss}} so* so*}", "application/json", "schema", "$ref",
                     phrase("#/components/schemas/%s", schema).text, "application/xml",
                     *schema <= 'Z' ? json_object() : NULL, "text/csv",
                     has_rows ? json_object() : NULL);
}

static json_t *parameters_of(const Operation *operation) {
    const bool in_path = strchr(operation->path, '{') != NULL;
    if (!in_path && strcmp(operation->id, "learn") != 0)
        return NULL;
    return json_pack("[{ss ss sb so}]", "name", in_path ? "version" : "Idempotency-Key", "in",
                     in_path ? "path" : "header", "required", in_path, "schema",
                     typed(in_path ? "integer" : "string"));
}

static json_t *operation_json(const Operation *operation) {
    json_t *body = operation->takes ? json_pack("{sb so}", "required", true, "content",
                                                content_of(operation->takes))
                                    : NULL;
    json_t *responses = json_pack("{s{ss so*} s{ss so}}", "200", "description", "Done", "content",
                                  content_of(operation->gives), "default", "description",
                                  "Refused; nothing has changed", "content", content_of("refusal"));
    return json_pack("{ss ss so* so* so so}", "operationId", operation->id, "summary",
                     operation->summary, "parameters", parameters_of(operation), "requestBody",
                     body, "responses", responses, "security",
                     json_pack(operation->needs_token ? "[{s[]}]" : "[{} {s[]}]", "token"));
}

void get_openapi(Request *request) {
    json_t *paths = json_object();
    for (const Operation *operation = OPERATIONS; operation < OPERATIONS + ROUTE_COUNT;
         operation++) {
        if (!json_object_get(paths, operation->path))
            json_object_set_new(paths, operation->path, json_object());
        json_object_set_new(json_object_get(paths, operation->path), operation->method,
                            operation_json(operation));
    }
    Visit visit;
    visit_start(&visit, request, NULL);
    reply_json(
        request, 200,
        json_pack(
            "{ss s{ss ss ss} so s{so s{s{ss ss}}}}", "openapi", "3.1.0", "info", "title", "Netling",
            "version", netling_version(), "description",
            "Off loopback, every request needs the token. /schema.xsd describes the XML forms.",
            "paths", paths, "components", "schemas",
            schemas(visit.version->model, visit.service->options), "securitySchemes", "token",
            "type", "http", "scheme", "bearer"));
    visit_end(&visit);
}
