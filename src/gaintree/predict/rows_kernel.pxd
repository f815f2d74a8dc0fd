cimport cython

cdef enum ColumnLayout:  # in the order of NUMBER_TYPES, then CODE_TYPES
    FLOAT64, FLOAT32, INT64, INT32, CODE8, CODE16, CODE32

cdef struct View:
    char* data
    Py_ssize_t stride
    ColumnLayout layout
    int* codes  # the schema's code for each of the column's own, from -1
    Py_ssize_t n_values

cdef struct RowBlock:  # row numbers that count from `base`, and room for twice as many
    Py_ssize_t base
    int* rows
    Py_ssize_t count
    int* spare

@cython.final
cdef class Rows:
    cdef View* views
    cdef object kept

cdef Py_ssize_t take_at_most(View* view, RowBlock block, double cut, bint blanks) noexcept nogil
cdef Py_ssize_t take_codes(View* view, RowBlock block, unsigned char* taken) noexcept nogil

cdef inline double number_at(View* view, Py_ssize_t row) noexcept nogil:
    cdef char* cell = view.data + row * view.stride
    if view.layout == FLOAT64:
        return (<double*> cell)[0]
    if view.layout == FLOAT32:
        return (<float*> cell)[0]
    if view.layout == INT64:
        return <double> (<long long*> cell)[0]
    return (<int*> cell)[0]

cdef inline int code_at(View* view, Py_ssize_t row) noexcept nogil:
    cdef char* cell = view.data + row * view.stride
    if view.layout == CODE8:
        return view.codes[(<signed char*> cell)[0]]
    if view.layout == CODE16:
        return view.codes[(<short*> cell)[0]]
    return view.codes[(<int*> cell)[0]]
