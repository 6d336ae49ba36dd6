;; Compares a query with rows of 32-bit floats, four lanes at a time.
;;
;; The query starts at byte 0. A row takes $stride bytes, which is a multiple of 32, and is padded with zeros. Each
;; function reads $count rows from $row on, and writes one float for each from $out on. Two sums run side by side, so
;; that one addition need not wait for the other.
(module
  (memory (export "memory") 1)

  (func $total (param $sums v128) (result f32)
    (f32.add
      (f32.add (f32x4.extract_lane 0 (local.get $sums)) (f32x4.extract_lane 1 (local.get $sums)))
      (f32.add (f32x4.extract_lane 2 (local.get $sums)) (f32x4.extract_lane 3 (local.get $sums)))))

  (func (export "dotProducts") (param $row i32) (param $count i32) (param $stride i32) (param $out i32)
    (local $at i32) (local $even v128) (local $odd v128)
    (loop $rows
      (local.set $at (i32.const 0))
      (local.set $even (v128.const f32x4 0 0 0 0))
      (local.set $odd (v128.const f32x4 0 0 0 0))
      (loop $floats
        (local.set $even (f32x4.add (local.get $even)
          (f32x4.mul (v128.load (local.get $at)) (v128.load (local.get $row)))))
        (local.set $odd (f32x4.add (local.get $odd)
          (f32x4.mul (v128.load offset=16 (local.get $at)) (v128.load offset=16 (local.get $row)))))
        (local.set $row (i32.add (local.get $row) (i32.const 32)))
        (br_if $floats (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (local.get $stride))))
      (f32.store (local.get $out) (call $total (f32x4.add (local.get $even) (local.get $odd))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (br_if $rows (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  (func (export "squaredDistances") (param $row i32) (param $count i32) (param $stride i32) (param $out i32)
    (local $at i32) (local $even v128) (local $odd v128) (local $gap v128)
    (loop $rows
      (local.set $at (i32.const 0))
      (local.set $even (v128.const f32x4 0 0 0 0))
      (local.set $odd (v128.const f32x4 0 0 0 0))
      (loop $floats
        (local.set $gap (f32x4.sub (v128.load (local.get $at)) (v128.load (local.get $row))))
        (local.set $even (f32x4.add (local.get $even) (f32x4.mul (local.get $gap) (local.get $gap))))
        (local.set $gap (f32x4.sub (v128.load offset=16 (local.get $at)) (v128.load offset=16 (local.get $row))))
        (local.set $odd (f32x4.add (local.get $odd) (f32x4.mul (local.get $gap) (local.get $gap))))
        (local.set $row (i32.add (local.get $row) (i32.const 32)))
        (br_if $floats (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (local.get $stride))))
      (f32.store (local.get $out) (call $total (f32x4.add (local.get $even) (local.get $odd))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (br_if $rows (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))))
