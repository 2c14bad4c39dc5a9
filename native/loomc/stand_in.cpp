// A stand-in for libloomc. It compiles nothing. It aborts on a wrong tag, size, handle or order of calls,
// and otherwise works with the files beside it:
//
//   version        read: what `loomc_version` gives
//   object.hsaco   read: the code object that it emits
//   calls          written: what it was asked, and a line whenever its last handle goes
//   seen/          written: each source that it read
//
// A word in a source makes it misbehave: STAND_IN_ERROR, _WARNING, _LOWERING, _STATUS, _CRASH or _HANG.

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <list>
#include <set>
#include <string>
#include <vector>

#include "types.h"
#include "functions.h"

using std::string;

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s requires %s\n", __func__, #condition), abort()))
#define REQUIRE_TAG(options, tag) REQUIRE(options->type == LOOMC_STRUCTURE_TYPE_##tag && options->structure_size == sizeof(*options))

namespace {

string beside(const string& name) {
    Dl_info self;
    REQUIRE(dladdr((void*)&beside, &self));
    return string(self.dli_fname, strrchr(self.dli_fname, '/') + 1) + name;
}

string read(const string& name) {
    string text;
    if (FILE* file = fopen(beside(name).c_str(), "rb")) {
        for (int byte; (byte = getc(file)) != EOF;) text += char(byte);
        fclose(file);
    }
    return text;
}

void write(const string& name, const char* mode, const string& text) {
    for (size_t slash = 0; (slash = name.find('/', slash + 1)) != string::npos;) mkdir(beside(name.substr(0, slash)).c_str(), 0777);
    FILE* file = fopen(beside(name).c_str(), mode);
    REQUIRE(file && fwrite(text.data(), 1, text.size(), file) == text.size() && !fclose(file));
}

void note(const string& line) { write("calls", "a", line + "\n"); }
string text(loomc_string_view_t view) { return view.size ? string(view.data, view.size) : ""; }
loomc_string_view_t view(const string& text) { return {text.data(), text.size()}; }

// Everything that the caller must give back. Nothing is freed, so no address is used twice.
struct Counted;
std::set<const Counted*> live;

struct Counted {
    mutable int references = 1;
    std::vector<const Counted*> held;

    Counted() { live.insert(this); }
    virtual ~Counted() = default;
    void hold(const Counted* other) { ++other->references, held.push_back(other); }
    void release() const {
        if (--references) return;
        live.erase(this);
        if (live.empty()) note("all released");
        for (const Counted* other : held) other->release();
    }
};

template <class T> bool is_live(const T* handle) { return live.count(handle) && dynamic_cast<const T*>((const Counted*)handle); }
bool is_system(loomc_allocator_t allocator) { return allocator.self == &live && allocator.ctl == (void*)&note; }

}  // namespace

struct loomc_status_handle_t : Counted { string message; };
struct loomc_target_environment_t : Counted {};
struct loomc_workspace_t : Counted {};
struct loomc_context_t : Counted { loomc_target_environment_t* environment; };
struct loomc_target_profile_t : Counted { loomc_target_environment_t* environment; };
struct loomc_compiler_t : Counted { loomc_context_t* context; };
struct loomc_pass_program_t : Counted { loomc_context_t* context; };
struct loomc_linker_t : Counted { loomc_context_t* context; };
// One of bytecode stands for the module that it was made from.
struct loomc_source_t : Counted { string identifier, contents; const loomc_module_t* module = nullptr; };
struct loomc_link_index_builder_t : Counted { loomc_context_t* context; const loomc_source_t* source = nullptr; };
struct loomc_link_index_t : Counted { loomc_context_t* context; const loomc_source_t* source; };
struct loomc_module_t : Counted { loomc_context_t* context; std::vector<const loomc_source_t*> sources; bool is_lowered = false; };
struct loomc_byte_sequence_t : Counted { string bytes; };
struct loomc_result_t : Counted {
    bool succeeded = true;
    std::vector<loomc_diagnostic_t> diagnostics;
    std::list<loomc_diagnostic_related_location_t> related;
    std::vector<loomc_artifact_t> artifacts;
};

namespace {

std::vector<loomc_byte_sequence_t*> copies;

template <class T> T* within(loomc_context_t* context, loomc_allocator_t allocator) {
    REQUIRE(is_live(context) && is_system(allocator));
    T* made = new T;
    made->hold(made->context = context);
    return made;
}

// Reports the first `word` of each source, with a note at the source's start.
void diagnose(loomc_result_t* result, const loomc_module_t* module, const char* word, uint32_t severity) {
    for (const loomc_source_t* source : module->sources) {
        size_t at = source->contents.find(word);
        if (at == string::npos) continue;
        loomc_diagnostic_t diagnostic = {severity, {}, {word, strlen(word)}, {}, {source, at, at, 1, 1}};
        result->related.push_back({{"it starts here", 14}, diagnostic.range});
        for (char byte : source->contents.substr(0, at)) {
            diagnostic.range.start_line += byte == '\n';
            diagnostic.range.start_column = byte == '\n' ? 1 : diagnostic.range.start_column + 1;
        }
        diagnostic.related_locations = &result->related.back(), diagnostic.related_location_count = 1;
        result->hold(source);
        result->diagnostics.push_back(diagnostic);
        result->succeeded &= severity != LOOMC_DIAGNOSTIC_SEVERITY_ERROR;
    }
}

// Follows each `#include <...>` through the provider. A header that it lacks counts as built in.
void import(loomc_module_t* module, const loomc_source_t* source, const loomc_cxx_import_options_t* options) {
    for (const loomc_source_t* known : module->sources) {
        if (known->identifier == source->identifier) return;
    }
    module->hold(source), module->sources.push_back(source);
    write("seen/" + source->identifier, "w", source->contents);
    const string& contents = source->contents;
    for (size_t at = 0; (at = contents.find("#include <", at)) != string::npos;) {
        at += 10;
        string path = text(options->include_paths[0]) + "/" + contents.substr(at, contents.find('>', at) - at);
        loomc_source_t* header = (loomc_source_t*)&path;
        REQUIRE(!options->source_provider.fn(options->source_provider.user_data, view(path), &header));
        if (!header) continue;
        REQUIRE(is_live(header));
        import(module, header, options);
        header->release();
    }
}

void check_target(const void* next, const loomc_context_t* context) {
    auto* target = (const loomc_target_specialization_options_t*)next;
    REQUIRE_TAG(target, TARGET_SPECIALIZATION_OPTIONS);
    for (size_t i = 0; i < target->specialization_count; ++i) {
        const loomc_target_profile_t* profile = target->specializations[i].target_profile;
        REQUIRE(is_live(profile) && profile->environment == context->environment);
    }
}

bool says(const loomc_module_t* module, const string& word) {
    bool found = false;
    for (const loomc_source_t* source : module->sources) found |= source->contents.find(word) != string::npos;
    return found;
}

}  // namespace

extern "C" {

void loomc_version(int* major, int* minor, int* patch) { sscanf(read("version").c_str(), "%d.%d.%d", major, minor, patch); }
void loomc_cxx_preamble_create() { REQUIRE(!"no call"); }
#ifdef WITH_UNDEFINES
void loomc_cxx_unit_parse() { REQUIRE(!"no call"); }
void loomc_cxx_unit_release() { REQUIRE(!"no call"); }
void loomc_module_import_cxx_unit() { REQUIRE(!"no call"); }
#endif

loomc_allocator_t loomc_allocator_system() { return {&live, (void*)&note}; }

void loomc_allocator_free(loomc_allocator_t allocator, void* memory) {
    REQUIRE(is_system(allocator));
    if (!memory) return;
    REQUIRE(!copies.empty() && copies.back()->bytes.data() == memory);
    copies.back()->release(), copies.pop_back();
}

loomc_status_t loomc_byte_sequence_clone(const loomc_byte_sequence_t* sequence, loomc_allocator_t allocator, loomc_byte_span_t* span) {
    REQUIRE(is_live(sequence) && is_system(allocator));
    copies.push_back(new loomc_byte_sequence_t);
    const string& bytes = copies.back()->bytes = sequence->bytes;
    *span = {(const uint8_t*)bytes.data(), bytes.size()};
    return nullptr;
}

bool loomc_status_format(loomc_status_t status, size_t capacity, char* buffer, size_t* length) {
    REQUIRE(is_live(status));
    *length = snprintf(buffer, capacity, "%s", status->message.c_str());
    return true;
}

loomc_status_t loomc_target_environment_create_amdgpu(loomc_allocator_t allocator, loomc_target_environment_t** made) {
    REQUIRE(is_system(allocator));
    *made = new loomc_target_environment_t;
    return nullptr;
}

loomc_status_t loomc_context_create(const loomc_context_options_t* options, loomc_allocator_t allocator, loomc_context_t** made) {
    REQUIRE_TAG(options, CONTEXT_OPTIONS);
    auto* targets = (const loomc_context_target_options_t*)options->next;
    REQUIRE_TAG(targets, CONTEXT_TARGET_OPTIONS);
    REQUIRE(!targets->next && is_live(targets->target_environment) && is_system(allocator));
    *made = new loomc_context_t;
    (*made)->hold((*made)->environment = targets->target_environment);
    return nullptr;
}

loomc_status_t loomc_workspace_create(const loomc_workspace_options_t* options, loomc_allocator_t allocator, loomc_workspace_t** made) {
    REQUIRE(!options && is_system(allocator));
    *made = new loomc_workspace_t;
    return nullptr;
}

loomc_status_t loomc_source_create(const loomc_source_options_t* options, loomc_allocator_t allocator, loomc_source_t** made) {
    REQUIRE_TAG(options, SOURCE_OPTIONS);
    REQUIRE(options->format == LOOMC_SOURCE_FORMAT_UNKNOWN && options->storage == LOOMC_SOURCE_STORAGE_COPY && is_system(allocator));
    *made = new loomc_source_t;
    (*made)->identifier = text(options->identifier);
    (*made)->contents = text({(const char*)options->contents.data, options->contents.data_length});
    return nullptr;
}

loomc_string_view_t loomc_source_identifier(const loomc_source_t* source) { return REQUIRE(is_live(source)), view(source->identifier); }

loomc_status_t loomc_module_import_cxx(loomc_context_t* context, loomc_workspace_t* workspace, const loomc_source_t* source,
    const loomc_cxx_import_options_t* options, loomc_allocator_t allocator, loomc_module_t** made, loomc_result_t** result) {
#ifdef WITH_MODULE_NAME
    REQUIRE(options->type == LOOMC_STRUCTURE_TYPE_CXX_IMPORT_OPTIONS);
    REQUIRE(options->structure_size >= offsetof(loomc_cxx_import_options_t, module_name));
#else
    REQUIRE_TAG(options, CXX_IMPORT_OPTIONS);
#endif
    REQUIRE(is_live(workspace) && is_live(source) && !options->next && !options->preamble && options->include_path_count == 1);
    REQUIRE(options->data_model == LOOMC_CXX_DATA_MODEL_LP64);
    note("import " + text(options->standard) + (options->fp_model == LOOMC_CXX_FP_MODEL_FAST ? " fast" : " precise"));
    for (size_t i = 0; i < options->define_count; ++i) note("define " + text(options->defines[i].name) + "=" + text(options->defines[i].value));
    for (size_t i = 0; i < options->root_count; ++i) note("function " + text(options->roots[i]));

    loomc_module_t* module = within<loomc_module_t>(context, allocator);
    module->hold(workspace);
    import(module, source, options);
    if (says(module, "STAND_IN_CRASH")) fputs("last words\n", stderr), raise(SIGSEGV);
    while (says(module, "STAND_IN_HANG")) pause();
    *made = nullptr, *result = nullptr;
    if (says(module, "STAND_IN_STATUS")) {
        loomc_status_t status = new loomc_status_handle_t;
        status->message = "RESOURCE_EXHAUSTED; no more arena";
        return module->release(), status;
    }
    *result = new loomc_result_t;
    diagnose(*result, module, "STAND_IN_ERROR", LOOMC_DIAGNOSTIC_SEVERITY_ERROR);
    diagnose(*result, module, "STAND_IN_WARNING", LOOMC_DIAGNOSTIC_SEVERITY_WARNING);
    if ((*result)->succeeded) *made = module;
    else module->release();
    return nullptr;
}

loomc_status_t loomc_target_profile_create_amdgpu(loomc_target_environment_t* environment,
    const loomc_amdgpu_profile_options_t* options, loomc_allocator_t allocator, loomc_target_profile_t** made) {
    REQUIRE_TAG(options, AMDGPU_PROFILE_OPTIONS);
    REQUIRE(is_live(environment) && is_system(allocator));
    auto [sramecc, xnack] = options->identity.amdhsa_features;
    note("target " + text(options->identity.target) + " sramecc=" + std::to_string(sramecc) + " xnack=" + std::to_string(xnack));
    *made = new loomc_target_profile_t;
    (*made)->hold((*made)->environment = environment);
    return nullptr;
}

loomc_status_t loomc_compiler_create(loomc_context_t* context, const loomc_compiler_options_t* options, loomc_allocator_t allocator,
    loomc_compiler_t** made) {
    REQUIRE(!options);
    *made = within<loomc_compiler_t>(context, allocator);
    return nullptr;
}

loomc_status_t loomc_pass_program_create_from_target_pipeline(loomc_context_t* context, const loomc_target_pipeline_options_t* options,
    loomc_allocator_t allocator, loomc_pass_program_t** made, loomc_result_t** result) {
    REQUIRE_TAG(options, TARGET_PIPELINE_OPTIONS);
    REQUIRE(options->kind == LOOMC_TARGET_PIPELINE_KIND_PREPARED_LOW);
    *made = within<loomc_pass_program_t>(context, allocator), *result = new loomc_result_t;
    return nullptr;
}

loomc_status_t loomc_module_serialize_to_source(const loomc_module_t* module, const loomc_module_serialize_options_t* options,
    loomc_allocator_t allocator, loomc_source_t** made) {
    REQUIRE_TAG(options, MODULE_SERIALIZE_OPTIONS);
    REQUIRE(is_live(module) && options->format == LOOMC_SOURCE_FORMAT_BYTECODE && is_system(allocator));
    *made = new loomc_source_t;
    (*made)->hold((*made)->module = module);
    return nullptr;
}

loomc_status_t loomc_link_index_builder_allocate(loomc_context_t* context, const loomc_link_index_builder_options_t* options,
    loomc_allocator_t allocator, loomc_link_index_builder_t** made) {
    REQUIRE(!options);
    *made = within<loomc_link_index_builder_t>(context, allocator);
    return nullptr;
}

loomc_status_t loomc_link_index_builder_add_source(loomc_link_index_builder_t* builder, loomc_source_t* source,
    const loomc_link_index_source_options_t* options, loomc_link_index_source_slot_t* slot) {
    REQUIRE(is_live(builder) && is_live(source) && source->module && !builder->source && !options && !slot);
    builder->hold(builder->source = source);
    return nullptr;
}

loomc_status_t loomc_link_index_builder_finish(loomc_link_index_builder_t* builder, loomc_link_index_t** made, loomc_result_t** result) {
    REQUIRE(is_live(builder) && builder->source);
    *made = within<loomc_link_index_t>(builder->context, loomc_allocator_system()), *result = new loomc_result_t;
    (*made)->hold((*made)->source = builder->source);
    return nullptr;
}

loomc_status_t loomc_linker_create(loomc_context_t* context, const loomc_linker_options_t* options, loomc_allocator_t allocator,
    loomc_linker_t** made) {
    REQUIRE(!options);
    *made = within<loomc_linker_t>(context, allocator);
    return nullptr;
}

loomc_status_t loomc_link_module(loomc_linker_t* linker, loomc_workspace_t* workspace, const loomc_link_options_t* options,
    loomc_module_t** made, loomc_result_t** result) {
    REQUIRE_TAG(options, LINK_OPTIONS);
    REQUIRE(is_live(linker) && is_live(workspace) && is_live(options->link_index) && options->link_index->context == linker->context);
    REQUIRE(options->mode == LOOMC_LINK_MODE_LINK && options->config.flags == LOOMC_CONFIG_POLICY_FLAG_REQUIRE_RESOLVED);
    check_target(options->next, linker->context);
    const loomc_module_t* imported = options->link_index->source->module;
    for (size_t i = 0; i < options->root_symbol_count; ++i) {
        REQUIRE(says(imported, "loom::symbol(\"" + text(options->root_symbols[i]) + "\")"));
        note("symbol " + text(options->root_symbols[i]));
    }
    for (size_t i = 0; i < options->config.binding_count; ++i) {
        note("config " + text(options->config.bindings[i].key) + "=" + text(options->config.bindings[i].value));
    }
    *made = within<loomc_module_t>(linker->context, loomc_allocator_system()), *result = new loomc_result_t;
    (*made)->hold(imported), (*made)->sources = imported->sources;
    return nullptr;
}

loomc_status_t loomc_compile_module(loomc_compiler_t* compiler, loomc_workspace_t* workspace, const loomc_pass_program_t* passes,
    loomc_module_t* module, const loomc_compile_options_t* options, loomc_allocator_t allocator, loomc_result_t** result) {
    REQUIRE_TAG(options, COMPILE_OPTIONS);
    REQUIRE(is_live(compiler) && is_live(workspace) && is_live(passes) && is_live(module));
    REQUIRE(compiler->context == module->context && passes->context == module->context && is_system(allocator));
    check_target(options->next, module->context);
    *result = new loomc_result_t;
    diagnose(*result, module, "STAND_IN_LOWERING", LOOMC_DIAGNOSTIC_SEVERITY_ERROR);
    module->is_lowered = (*result)->succeeded;
    return nullptr;
}

loomc_status_t loomc_emit_module(loomc_target_environment_t* environment, loomc_workspace_t* workspace, loomc_module_t* module,
    const loomc_emit_options_t* options, loomc_allocator_t allocator, loomc_result_t** made) {
    REQUIRE_TAG(options, EMIT_OPTIONS);
    REQUIRE(is_live(workspace) && is_live(module) && module->is_lowered && environment == module->context->environment);
    REQUIRE(text(options->artifact_format) == "amdgpu-hsaco" && is_system(allocator));
    loomc_result_t* result = *made = new loomc_result_t;
    for (uint32_t kind : {LOOMC_ARTIFACT_KIND_REPORT, LOOMC_ARTIFACT_KIND_EXECUTABLE}) {
        auto* contents = new loomc_byte_sequence_t;
        contents->bytes = kind == LOOMC_ARTIFACT_KIND_REPORT ? "{}" : read("object.hsaco");
        result->held.push_back(contents);
        result->artifacts.push_back({kind, {}, {}, contents});
    }
    return nullptr;
}

bool loomc_result_succeeded(const loomc_result_t* result) { return REQUIRE(is_live(result)), result->succeeded; }
size_t loomc_result_diagnostic_count(const loomc_result_t* result) { return REQUIRE(is_live(result)), result->diagnostics.size(); }
size_t loomc_result_artifact_count(const loomc_result_t* result) { return REQUIRE(is_live(result)), result->artifacts.size(); }
const loomc_diagnostic_t* loomc_result_diagnostic_at(const loomc_result_t* result, size_t index) {
    return REQUIRE(index < loomc_result_diagnostic_count(result)), &result->diagnostics[index];
}
const loomc_artifact_t* loomc_result_artifact_at(const loomc_result_t* result, size_t index) {
    return REQUIRE(index < loomc_result_artifact_count(result)), &result->artifacts[index];
}

void loomc_status_free(loomc_status_t status) { REQUIRE(is_live(status)), status->release(); }
#define RELEASE(kind) void loomc_##kind##_release(loomc_##kind##_t* handle) { REQUIRE(is_live(handle)), handle->release(); }
RELEASE(target_environment) RELEASE(context) RELEASE(workspace) RELEASE(source) RELEASE(module)
RELEASE(target_profile) RELEASE(compiler) RELEASE(pass_program) RELEASE(result) RELEASE(link_index) RELEASE(linker)
void loomc_link_index_builder_free(loomc_link_index_builder_t* builder) { REQUIRE(is_live(builder)), builder->release(); }

}  // extern "C"
