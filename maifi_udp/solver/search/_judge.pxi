# The judge: a small neural network that estimates the chance of winning a position.

cdef enum:
    FIRST_LAYER = 64
    SECOND_LAYER = 16

# A file of weights holds these in this order.
cdef struct Weights:
    float first[FEATURES][FIRST_LAYER]
    float first_bias[FIRST_LAYER]
    float second[FIRST_LAYER][SECOND_LAYER]
    float second_bias[SECOND_LAYER]
    float last[SECOND_LAYER]
    # Straight from the features, for risks that simply multiply.
    float direct[FEATURES]
    float last_bias

LAYERS = (FEATURES, FIRST_LAYER, SECOND_LAYER)


@cython.final
cdef class Judge:
    cdef Weights weights

    def __init__(self, numbers):
        cdef Py_ssize_t place, count = sizeof(Weights) // sizeof(float)
        if len(numbers) != count:
            raise ValueError(f"a judge has {count} weights, not {len(numbers)}")
        for place in range(count):
            (<float *> &self.weights)[place] = numbers[place]


cdef double estimate(const Weights *weights, const Sight *sight) noexcept:
    cdef float[FIRST_LAYER] first = weights.first_bias
    cdef float[SECOND_LAYER] second = weights.second_bias
    cdef float signal, total = weights.last_bias
    cdef int source, target
    for source in range(FEATURES):
        signal = sight.features[source]
        total += signal * weights.direct[source]
        for target in range(FIRST_LAYER):
            first[target] += signal * weights.first[source][target]
    for source in range(FIRST_LAYER):
        signal = max(first[source], <float> 0)
        for target in range(SECOND_LAYER):
            second[target] += signal * weights.second[source][target]
    for source in range(SECOND_LAYER):
        total += max(second[source], <float> 0) * weights.last[source]
    return sight.safety * exp(min(total, <float> 0))
