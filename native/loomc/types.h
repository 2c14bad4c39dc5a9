// The part of libloomc's types that hrx uses, as of revision 61c152ac4b of ROCm/hrx-system.
// WITH_MODULE_NAME gives the importer's options of 051c583, and WITH_UNDEFINES too those of 909655be.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    LOOMC_STRUCTURE_TYPE_SOURCE_OPTIONS = 1,
    LOOMC_STRUCTURE_TYPE_CONTEXT_OPTIONS = 3,
    LOOMC_STRUCTURE_TYPE_LINK_OPTIONS = 6,
    LOOMC_STRUCTURE_TYPE_MODULE_SERIALIZE_OPTIONS = 7,
    LOOMC_STRUCTURE_TYPE_COMPILE_OPTIONS = 10,
    LOOMC_STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS = 12,
    LOOMC_STRUCTURE_TYPE_TARGET_PIPELINE_OPTIONS = 13,
    LOOMC_STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS = 16,
    LOOMC_STRUCTURE_TYPE_EMIT_OPTIONS = 18,
    LOOMC_STRUCTURE_TYPE_AMDGPU_PROFILE_OPTIONS = 28,
    LOOMC_STRUCTURE_TYPE_CXX_IMPORT_OPTIONS = 41,
};
enum { LOOMC_SOURCE_FORMAT_UNKNOWN, LOOMC_SOURCE_FORMAT_TEXT, LOOMC_SOURCE_FORMAT_BYTECODE };
enum { LOOMC_SOURCE_STORAGE_COPY = 1, LOOMC_SOURCE_RETENTION_METADATA_ONLY = 1 };
enum { LOOMC_AMDGPU_TARGET_FEATURE_ANY = 0, LOOMC_AMDGPU_TARGET_FEATURE_OFF = 2, LOOMC_AMDGPU_TARGET_FEATURE_ON = 3 };
enum { LOOMC_TARGET_PIPELINE_KIND_PREPARED_LOW = 0, LOOMC_TARGET_CONTROL_FLOW_LOWERING_CFG = 0 };
enum { LOOMC_CXX_DATA_MODEL_LP64 = 0, LOOMC_CXX_FP_MODEL_PRECISE = 0, LOOMC_CXX_FP_MODEL_FAST = 1 };
enum { LOOMC_LINK_MODE_LINK = 1, LOOMC_CONFIG_POLICY_FLAG_REQUIRE_RESOLVED = 1, LOOMC_EMIT_ARTIFACT_FLAG_PRIMARY = 1 };
enum { LOOMC_ARTIFACT_KIND_EXECUTABLE = 0, LOOMC_ARTIFACT_KIND_REPORT = 2 };
enum { LOOMC_DIAGNOSTIC_SEVERITY_NOTE, LOOMC_DIAGNOSTIC_SEVERITY_WARNING, LOOMC_DIAGNOSTIC_SEVERITY_ERROR };

struct loomc_byte_sequence_t;
struct loomc_compiler_options_t;
struct loomc_compiler_t;
struct loomc_context_t;
struct loomc_link_index_builder_options_t;
struct loomc_link_index_builder_t;
struct loomc_link_index_source_options_t;
struct loomc_link_index_source_slot_t;
struct loomc_link_index_t;
struct loomc_linker_options_t;
struct loomc_linker_t;
struct loomc_module_t;
struct loomc_pass_program_t;
struct loomc_result_t;
struct loomc_source_t;
struct loomc_target_environment_t;
struct loomc_target_profile_t;
struct loomc_workspace_options_t;
struct loomc_workspace_t;
typedef struct loomc_status_handle_t* loomc_status_t;

#define TAGGED uint32_t type; size_t structure_size; const void* next
#define LIST(Item, name) const Item* name##s; size_t name##_count

struct loomc_string_view_t { const char* data; size_t size; };
struct loomc_byte_span_t { const uint8_t* data; size_t data_length; };
struct loomc_allocator_t { void *self, *ctl; };

struct loomc_source_options_t {
    TAGGED;
    uint32_t format;
    loomc_string_view_t identifier;
    loomc_byte_span_t contents;
    uint32_t storage;
    void *release, *release_user_data;
};
struct loomc_context_options_t { TAGGED; uint32_t source_retention; };
struct loomc_context_target_options_t { TAGGED; loomc_target_environment_t* target_environment; };

struct loomc_amdgpu_amdhsa_feature_states_t { uint32_t sramecc, xnack; };
struct loomc_amdgpu_target_identity_t { loomc_string_view_t target; loomc_amdgpu_amdhsa_feature_states_t amdhsa_features; };
struct loomc_amdgpu_profile_options_t { TAGGED; loomc_string_view_t identifier; loomc_amdgpu_target_identity_t identity; };
struct loomc_target_pipeline_options_t {
    TAGGED;
    loomc_string_view_t identifier;
    uint32_t kind, control_flow_lowering, source_to_low_max_errors;
};

struct loomc_cxx_source_provider_t { loomc_status_t (*fn)(void*, loomc_string_view_t, loomc_source_t**); void* user_data; };
struct loomc_cxx_source_path_mapper_t { void *fn, *user_data; };
struct loomc_cxx_define_t { loomc_string_view_t name, value; };
struct loomc_cxx_import_options_t {
    TAGGED;
    loomc_string_view_t standard, triple;
    uint32_t data_model, fp_model, flags;
    loomc_cxx_source_provider_t source_provider;
    loomc_cxx_source_path_mapper_t source_path_mapper;
    LIST(loomc_string_view_t, include_path);
    LIST(loomc_string_view_t, system_include_path);
    LIST(loomc_cxx_define_t, define);
#ifdef WITH_UNDEFINES
    LIST(loomc_string_view_t, undefine);
#endif
    LIST(loomc_string_view_t, root);
    const void* preamble;
#ifdef WITH_MODULE_NAME
    loomc_string_view_t module_name;
#endif
};
struct loomc_module_serialize_options_t { TAGGED; uint32_t format; loomc_string_view_t identifier; uint32_t text_presentation; };

struct loomc_config_binding_t { loomc_string_view_t key, value; };
struct loomc_config_options_t { LIST(loomc_config_binding_t, binding); loomc_string_view_t json_object; uint32_t flags; };
struct loomc_emit_options_t { TAGGED; loomc_string_view_t artifact_format, identifier; uint32_t artifact_flags; };
struct loomc_target_specialization_t { loomc_string_view_t function_symbol; loomc_target_profile_t* target_profile; };
struct loomc_target_specialization_options_t { TAGGED; LIST(loomc_target_specialization_t, specialization); LIST(void, target_binding); };
struct loomc_link_options_t {
    TAGGED;
    loomc_link_index_t* link_index;
    loomc_string_view_t module_name;
    uint32_t mode;
    LIST(loomc_string_view_t, root_symbol);
    uint32_t flags;
    loomc_config_options_t config;
    const size_t* root_provider_ordinals;
    size_t root_provider_count;
    LIST(void, module_provider);
};
struct loomc_compile_options_t {
    TAGGED;
    loomc_string_view_t module_name;
    uint32_t artifact_flags, config_flags;
    const loomc_module_t* config_module;
};

struct loomc_artifact_t { uint32_t kind; loomc_string_view_t format, identifier; loomc_byte_sequence_t* contents; };
struct loomc_source_range_t { const loomc_source_t* source; size_t start, end; uint32_t start_line, start_column, end_line, end_column; };
struct loomc_diagnostic_related_location_t { loomc_string_view_t label; loomc_source_range_t range; };
struct loomc_diagnostic_t {
    uint32_t severity;
    loomc_string_view_t code, message, formatted_text;
    loomc_source_range_t range;
    LIST(loomc_diagnostic_related_location_t, related_location);
    size_t related_location_omitted_count;
    LIST(void, parameter);
};

#undef TAGGED
#undef LIST
