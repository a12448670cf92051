/* The GDAL module's table of functions, and GDAL's errors as values. */
#include "geo/raster_module.h"

#include <cpl_error.h>
#include <pthread.h>
#include <stdio.h>

__attribute__((visibility("default"))) const Geo netling_geo = {
    .version = NETLING_VERSION,
    .rows_open = rows_open,
    .rows_next = rows_next,
    .rows_close = rows_close,
    .check_replaceable = check_replaceable,
    .writer_open = geo_writer_open,
    .writer_add = geo_writer_add,
    .writer_close = geo_writer_close,
    .rasters = &RASTERS,
};

/* GDAL only warns when it changes a value that does not fit its field. */
static bool is_failure(CPLErr severity, const char *text) {
    return severity >= CE_Failure ||
           (severity == CE_Warning &&
            (strstr(text, "overflow occurred") || strstr(text, "parsed incompletely")));
}

/* Other warnings and debugging lines are dropped: the latter may quote a connection string. */
static void CPL_STDCALL keep_first_failure(CPLErr severity, CPLErrorNum number, const char *text) {
    (void)number;
    Complaints *complaints = CPLGetErrorHandlerUserData();
    if (is_failure(severity, text) && !complaints->failed) {
        complaints->failed = true;
        snprintf(complaints->reason, sizeof complaints->reason, "%s", text);
    }
}

void complaints_start(Complaints *complaints) {
    static pthread_once_t registered = PTHREAD_ONCE_INIT;
    CPLPushErrorHandlerEx(keep_first_failure, complaints);
    *complaints = (Complaints){.failed = true}; /* a driver that fails to load may not be needed */
    pthread_once(&registered, GDALAllRegister);
    *complaints = (Complaints){.reason = "GDAL gives no reason"};
}

void complaints_stop(void) {
    CPLPopErrorHandler();
}
