// The functions of libloomc that hrx calls. Read after the real headers, one that differs is an error.
#pragma once

extern "C" {
loomc_allocator_t loomc_allocator_system();
void loomc_allocator_free(loomc_allocator_t, void*);
bool loomc_status_format(loomc_status_t, size_t, char*, size_t*);
void loomc_status_free(loomc_status_t);
loomc_status_t loomc_byte_sequence_clone(const loomc_byte_sequence_t*, loomc_allocator_t, loomc_byte_span_t*);

loomc_status_t loomc_target_environment_create_amdgpu(loomc_allocator_t, loomc_target_environment_t**);
loomc_status_t loomc_context_create(const loomc_context_options_t*, loomc_allocator_t, loomc_context_t**);
loomc_status_t loomc_workspace_create(const loomc_workspace_options_t*, loomc_allocator_t, loomc_workspace_t**);
loomc_status_t loomc_source_create(const loomc_source_options_t*, loomc_allocator_t, loomc_source_t**);
loomc_string_view_t loomc_source_identifier(const loomc_source_t*);
loomc_status_t loomc_module_import_cxx(loomc_context_t*, loomc_workspace_t*, const loomc_source_t*,
    const loomc_cxx_import_options_t*, loomc_allocator_t, loomc_module_t**, loomc_result_t**);
loomc_status_t loomc_target_profile_create_amdgpu(loomc_target_environment_t*, const loomc_amdgpu_profile_options_t*,
    loomc_allocator_t, loomc_target_profile_t**);
loomc_status_t loomc_compiler_create(loomc_context_t*, const loomc_compiler_options_t*, loomc_allocator_t, loomc_compiler_t**);
loomc_status_t loomc_pass_program_create_from_target_pipeline(loomc_context_t*, const loomc_target_pipeline_options_t*,
    loomc_allocator_t, loomc_pass_program_t**, loomc_result_t**);
loomc_status_t loomc_compile_module(loomc_compiler_t*, loomc_workspace_t*, const loomc_pass_program_t*, loomc_module_t*,
    const loomc_compile_options_t*, loomc_allocator_t, loomc_result_t**);
loomc_status_t loomc_emit_module(loomc_target_environment_t*, loomc_workspace_t*, loomc_module_t*, const loomc_emit_options_t*,
    loomc_allocator_t, loomc_result_t**);

loomc_status_t loomc_module_serialize_to_source(const loomc_module_t*, const loomc_module_serialize_options_t*, loomc_allocator_t,
    loomc_source_t**);
loomc_status_t loomc_link_index_builder_allocate(loomc_context_t*, const loomc_link_index_builder_options_t*, loomc_allocator_t,
    loomc_link_index_builder_t**);
loomc_status_t loomc_link_index_builder_add_source(loomc_link_index_builder_t*, loomc_source_t*,
    const loomc_link_index_source_options_t*, loomc_link_index_source_slot_t*);
loomc_status_t loomc_link_index_builder_finish(loomc_link_index_builder_t*, loomc_link_index_t**, loomc_result_t**);
loomc_status_t loomc_linker_create(loomc_context_t*, const loomc_linker_options_t*, loomc_allocator_t, loomc_linker_t**);
loomc_status_t loomc_link_module(loomc_linker_t*, loomc_workspace_t*, const loomc_link_options_t*, loomc_module_t**, loomc_result_t**);

bool loomc_result_succeeded(const loomc_result_t*);
size_t loomc_result_diagnostic_count(const loomc_result_t*);
const loomc_diagnostic_t* loomc_result_diagnostic_at(const loomc_result_t*, size_t);
size_t loomc_result_artifact_count(const loomc_result_t*);
const loomc_artifact_t* loomc_result_artifact_at(const loomc_result_t*, size_t);

void loomc_target_environment_release(loomc_target_environment_t*);
void loomc_context_release(loomc_context_t*);
void loomc_workspace_release(loomc_workspace_t*);
void loomc_source_release(loomc_source_t*);
void loomc_module_release(loomc_module_t*);
void loomc_target_profile_release(loomc_target_profile_t*);
void loomc_compiler_release(loomc_compiler_t*);
void loomc_pass_program_release(loomc_pass_program_t*);
void loomc_link_index_builder_free(loomc_link_index_builder_t*);
void loomc_link_index_release(loomc_link_index_t*);
void loomc_linker_release(loomc_linker_t*);
void loomc_result_release(loomc_result_t*);
}
