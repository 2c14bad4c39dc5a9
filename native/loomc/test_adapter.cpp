// For tests only: presents the Loom compiler in AMD's wheel hrx-solutions 0.3.0 as a libloomc.
//
// The wheel's `loom-text-server` links the compiler statically, without the C++ importer. `.ci/install`
// makes a copy of it that `dlopen` takes, and lists the offsets of its symbols in `offsets.h`.
//
// A function that the program has is reached by a jump, so it gets the caller's structs untouched. The
// others were inlined or dropped when AMD linked it. They are written here from the layouts in its
// disassembly, which hold for that one file alone.

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "offsets.h"
#include "types.h"
#include "functions.h"

namespace {

char* load_compiler() {
    // The library's run path is its own folder.
    void* program = dlopen("libloom-compiler.so", RTLD_NOW);
    link_map* map;
    if (!program || dlinfo(program, RTLD_DI_LINKMAP, &map)) {
        fprintf(stderr, "%s\n", dlerror());
        abort();
    }
    return (char*)map->l_addr;
}

char* const base = load_compiler();

#define ADDRESS(name) ((void*)(base + OFFSET_##name))
#define CALL(name, ...) call(ADDRESS(name), __VA_ARGS__)

template <class... Arguments> loomc_status_t call(void* function, Arguments... arguments) {
    return ((loomc_status_t(*)(Arguments...))function)(arguments...);
}

}  // namespace

// Exports `name` as a jump to AMD's `real`.
#define RENAME(name, real)                                                           \
    extern "C" { __attribute__((visibility("hidden"))) void* to_##name = ADDRESS(real); } \
    asm(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ": jmp *to_" #name "(%rip)\n.popsection");
#define PASS(name) RENAME(name, name)

PASS(loomc_byte_sequence_clone)
PASS(loomc_compile_module)
PASS(loomc_context_create)
PASS(loomc_context_release)
PASS(loomc_emit_module)
PASS(loomc_link_index_builder_finish)
PASS(loomc_link_index_release)
PASS(loomc_module_release)
PASS(loomc_pass_program_create_from_target_pipeline)
PASS(loomc_pass_program_release)
PASS(loomc_result_release)
PASS(loomc_source_create)
PASS(loomc_status_free)
PASS(loomc_target_profile_create_amdgpu)
PASS(loomc_target_profile_release)
PASS(loomc_workspace_release)
RENAME(loomc_link_index_builder_allocate, loomc_link_index_builder_create)
RENAME(loomc_link_index_builder_free, loomc_link_index_builder_release)
RENAME(loomc_allocator_free, iree_allocator_free)

// The compiler's own objects, as far as they are read or written here.

struct Header {
    int32_t references;
    bool failed;  // only in a result
    loomc_allocator_t allocator;
};
struct loomc_compiler_t : Header { loomc_context_t* context; };
struct loomc_source_t : Header { uint32_t format; loomc_string_view_t identifier; };
struct loomc_link_index_t : Header { loomc_context_t* context; void *unused, *module_index; };
struct loomc_module_t : Header { loomc_context_t* context; loomc_workspace_t* workspace; void* ir; };
struct loomc_workspace_t : Header {
    void* padding;
    struct BlockPool { size_t block_size, usable_size; loomc_allocator_t allocator; char state[48]; } pool;
};
struct loomc_result_t : Header {
    void* sink;
    struct Diagnostic { loomc_diagnostic_t common; void* own; }* diagnostics;
    size_t diagnostic_count, diagnostic_capacity;
    loomc_artifact_t* artifacts;
    size_t artifact_count;
};

namespace {

template <class T> T* make(loomc_allocator_t allocator) {
    T* made = (T*)calloc(1, sizeof(T));
    made->references = 1;
    made->allocator = allocator;
    return made;
}

// What the linker's callbacks share: they report to `result`, bind `config` and apply `target`.
struct LinkState {
    loomc_context_t* context;
    loomc_workspace_t* workspace;
    loomc_link_index_t* index;
    loomc_source_t* appended_source;
    size_t appended_ordinal;
    const loomc_config_options_t* config;
    const void* target;
    loomc_result_t* result;
    loomc_source_t* current_source;
    loomc_allocator_t allocator;
};

struct LinkEnvironment {
    void *context, *pool, *low_vtable, *low_state, *diagnostic_sink, *prepare_module;
    LinkState* state;
    loomc_allocator_t allocator;
};

struct LinkPlan {
    uint32_t mode;
    size_t root_count;
    const loomc_string_view_t* roots;
    char defaults[256];
};

struct Linked { void *plan, *ir; char rest[136]; };

// A module and a result that succeeded, neither of which has a constructor left.
loomc_status_t make_empty(loomc_context_t* context, loomc_workspace_t* workspace, loomc_module_t** module, loomc_result_t** result) {
    loomc_allocator_t allocator = loomc_allocator_system();
    loomc_source_options_t options = {};
    options.format = LOOMC_SOURCE_FORMAT_TEXT;
    options.contents = {(const uint8_t*)"\n", 1};
    loomc_source_t* source;
    if (loomc_status_t status = loomc_source_create(&options, allocator, &source)) return status;
    return CALL(loomc_module_deserialize_from_source, context, workspace, source, nullptr, allocator, module, result);
}

}  // namespace

extern "C" {

loomc_allocator_t loomc_allocator_system() { return {nullptr, ADDRESS(iree_allocator_libc_ctl)}; }

bool loomc_status_format(loomc_status_t status, size_t capacity, char* buffer, size_t* length) {
    loomc_allocator_t allocator = loomc_allocator_system();
    char* text;
    CALL(iree_status_to_string, status, &allocator, &text, length);
    snprintf(buffer, capacity, "%.*s", (int)*length, text);
    free(text);
    return true;
}

loomc_status_t loomc_target_environment_create_amdgpu(loomc_allocator_t allocator, loomc_target_environment_t** made) {
    return CALL(loomc_target_environment_create_from_provider_set, ADDRESS(loom_amdgpu_compiler_provider_set), allocator, made);
}

loomc_status_t loomc_workspace_create(const loomc_workspace_options_t*, loomc_allocator_t allocator, loomc_workspace_t** made) {
    *made = make<loomc_workspace_t>(allocator);
    (*made)->pool = {128 << 10, (128 << 10) - 8, allocator, {}};
    return nullptr;
}

loomc_status_t loomc_compiler_create(loomc_context_t* context, const loomc_compiler_options_t*, loomc_allocator_t allocator,
    loomc_compiler_t** made) {
    *made = make<loomc_compiler_t>(allocator);
    (*made)->context = context;
    return nullptr;
}

loomc_status_t loomc_link_index_builder_add_source(loomc_link_index_builder_t* builder, loomc_source_t* source,
    const loomc_link_index_source_options_t* options, loomc_link_index_source_slot_t*) {
    size_t slot;
    if (loomc_status_t status = CALL(loomc_link_index_builder_reserve_source_slot, builder, options, &slot)) return status;
    return CALL(loomc_link_index_builder_fill_source_slot, builder, slot, source);
}

// A linker only stands for its context, which the index knows too.
loomc_status_t loomc_linker_create(loomc_context_t* context, const loomc_linker_options_t*, loomc_allocator_t, loomc_linker_t** made) {
    *made = (loomc_linker_t*)context;
    return nullptr;
}

// AMD's code checks and applies the configs and the target, and links. Only the outer struct is read here.
loomc_status_t loomc_link_module(loomc_linker_t*, loomc_workspace_t* workspace, const loomc_link_options_t* options,
    loomc_module_t** module, loomc_result_t** result) {
    loomc_allocator_t allocator = loomc_allocator_system();
    loomc_context_t* context = options->link_index->context;
    if (loomc_status_t status = CALL(loomc_config_validate_text_options, &options->config)) return status;
    if (loomc_status_t status = make_empty(context, workspace, module, result)) return status;

    LinkState state = {context, workspace, options->link_index, nullptr, SIZE_MAX, &options->config, options->next, *result, nullptr, allocator};
    char* targets = *(char**)((char*)context + 0x758);
    LinkEnvironment environment = {
        (char*)context + 0x18, &workspace->pool, ADDRESS(kLowReprEnvironmentVtable), targets + 0x3498,
        ADDRESS(loomc_link_materialization_diagnostic_sink), ADDRESS(loomc_link_materialization_prepare_module), &state, allocator};
    LinkPlan plan = {options->mode, options->root_symbol_count, options->root_symbols, {}};
    Linked linked = {};
    loomc_status_t failure =
        CALL(loom_link_index_materialize, options->link_index->module_index, &plan, &environment, loomc_string_view_t{"linked", 6}, &linked);
    if (!failure) {
        void* empty = (*module)->ir;
        (*module)->ir = linked.ir;
        linked.ir = empty;
        CALL(loom_link_index_materialization_deinitialize, &linked);
        return nullptr;
    }

    loomc_module_release(*module);
    *module = nullptr;
    if ((*result)->diagnostic_count) {
        (*result)->failed = true;
        loomc_status_free(failure);
        return nullptr;
    }
    return CALL(loomc_result_fail_status_diagnostic_consume, *result, nullptr, LOOMC_DIAGNOSTIC_SEVERITY_ERROR,
        loomc_string_view_t{"LINK/MATERIALIZE", 16}, failure);
}

loomc_string_view_t loomc_source_identifier(const loomc_source_t* source) { return source->identifier; }
bool loomc_result_succeeded(const loomc_result_t* result) { return !result->failed; }
size_t loomc_result_diagnostic_count(const loomc_result_t* result) { return result->diagnostic_count; }
const loomc_diagnostic_t* loomc_result_diagnostic_at(const loomc_result_t* result, size_t index) { return &result->diagnostics[index].common; }
size_t loomc_result_artifact_count(const loomc_result_t* result) { return result->artifact_count; }
const loomc_artifact_t* loomc_result_artifact_at(const loomc_result_t* result, size_t index) { return &result->artifacts[index]; }

// These are left to the end of the process.
void loomc_target_environment_release(loomc_target_environment_t*) {}
void loomc_source_release(loomc_source_t*) {}
void loomc_compiler_release(loomc_compiler_t*) {}
void loomc_linker_release(loomc_linker_t*) {}

}  // extern "C"
