;; Makes and compares sketches: the directions of vectors, as 16-bit integers. See sketches.ts.
;;
;; A sketch takes $stride bytes, which is a multiple of 32. The query's sketch starts at byte 0.
(module
  ;; No other thread sees it. But when a memory that is not shared grows, V8 throws away all the code that it has optimised
  ;; for any typed array, and from then on makes slower code.
  (memory (export "memory") 1 65535 shared)

  ;; Returns the length of the floats from $at up to $end. Their squares are added as doubles, which cannot overflow.
  (func (export "lengthOf") (param $at i32) (param $end i32) (result f64)
    (local $pair v128) (local $low v128) (local $high v128)
    (loop $floats
      (local.set $pair (f64x2.promote_low_f32x4 (v128.load64_zero (local.get $at))))
      (local.set $low (f64x2.add (local.get $low) (f64x2.mul (local.get $pair) (local.get $pair))))
      (local.set $pair (f64x2.promote_low_f32x4 (v128.load64_zero offset=8 (local.get $at))))
      (local.set $high (f64x2.add (local.get $high) (f64x2.mul (local.get $pair) (local.get $pair))))
      (br_if $floats (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end))))
    (local.set $pair (f64x2.add (local.get $low) (local.get $high)))
    (f64.sqrt (f64.add (f64x2.extract_lane 0 (local.get $pair)) (f64x2.extract_lane 1 (local.get $pair)))))

  ;; Multiplies the floats from $at up to $end by $scale, and writes the nearest integers from $out on.
  (func (export "round") (param $at i32) (param $end i32) (param $scale f32) (param $out i32)
    (local $scales v128)
    (local.set $scales (f32x4.splat (local.get $scale)))
    (loop $floats
      (v128.store (local.get $out) (i16x8.narrow_i32x4_s
        (i32x4.trunc_sat_f32x4_s (f32x4.nearest (f32x4.mul (local.get $scales) (v128.load (local.get $at)))))
        (i32x4.trunc_sat_f32x4_s (f32x4.nearest (f32x4.mul (local.get $scales) (v128.load offset=16 (local.get $at)))))))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (br_if $floats (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (local.get $end)))))

  ;; Writes the query's dot product with each of $count sketches from $row on, as 32-bit integers from $out on.
  (func (export "dotProducts") (param $row i32) (param $count i32) (param $stride i32) (param $out i32)
    (local $at i32) (local $sums v128)
    (loop $rows
      (local.set $at (i32.const 0))
      (local.set $sums (v128.const i32x4 0 0 0 0))
      (loop $integers
        (local.set $sums (i32x4.add (local.get $sums) (i32x4.add
          (i32x4.dot_i16x8_s (v128.load (local.get $at)) (v128.load (local.get $row)))
          (i32x4.dot_i16x8_s (v128.load offset=16 (local.get $at)) (v128.load offset=16 (local.get $row))))))
        (local.set $row (i32.add (local.get $row) (i32.const 32)))
        (br_if $integers (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (local.get $stride))))
      (i32.store (local.get $out) (i32.add
        (i32.add (i32x4.extract_lane 0 (local.get $sums)) (i32x4.extract_lane 1 (local.get $sums)))
        (i32.add (i32x4.extract_lane 2 (local.get $sums)) (i32x4.extract_lane 3 (local.get $sums)))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (br_if $rows (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))))
