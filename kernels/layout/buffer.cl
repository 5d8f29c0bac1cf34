// Loads and stores one component of a point. A buffer has the first components of all its points, and then the second.

typedef ulong2 Stored;

INLINE global void* address_of(global const Stored* buffer, size_t at, int component) {
  global const Stored* first = buffer + component * BUFFER_POINTS;
  return component_bytes(component) == 16 ? (global void*)(first + at) : (global void*)((global ulong*)first + at);
}

INLINE Z load(global const Stored* buffer, size_t at, int component) {
  global const void* from = address_of(buffer, at, component);
  return from_bits(component_bytes(component) == 16 ? load_uncached(from) : (ulong2)(load_half_uncached(from), 0),
                   component);
}

INLINE void store(global Stored* buffer, size_t at, Z z, int component) {
  global void* to = address_of(buffer, at, component);
  component_bytes(component) == 16 ? store_uncached(to, bits_of(z, component))
                                   : store_half_uncached(to, bits_of(z, component).x);
}

INLINE void prefetch_point(global const Stored* buffer, size_t at, int component) {
  prefetch_line(address_of(buffer, at, component));
}
