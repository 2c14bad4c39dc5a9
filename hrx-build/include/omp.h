// OpenMP's functions, for host code. Its pragmas are ignored.
#pragma once

double omp_get_wtime(), omp_get_wtick();
int omp_get_thread_num(), omp_get_num_threads(), omp_get_max_threads(), omp_get_num_procs(), omp_in_parallel();
void omp_set_num_threads(int), omp_set_dynamic(int);
