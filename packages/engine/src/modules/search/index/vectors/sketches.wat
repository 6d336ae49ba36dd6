;; Makes and compares sketches: the directions of vectors, as 16-bit integers. See sketches.ts.
;;
;; A sketch takes $stride bytes, which is a multiple of 16. The query's sketch starts at byte 0.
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

  (func $total (param $sums v128) (result i32)
    (i32.add
      (i32.add (i32x4.extract_lane 0 (local.get $sums)) (i32x4.extract_lane 1 (local.get $sums)))
      (i32.add (i32x4.extract_lane 2 (local.get $sums)) (i32x4.extract_lane 3 (local.get $sums)))))

  ;; Takes a list of the addresses of sketches, and replaces each by that sketch's dot product with the query. The list
  ;; has four quarters of $quarter bytes. It takes a sketch from each at once, since four streams of memory flow a third
  ;; faster than one.
  (func (export "dotProducts") (param $itemA i32) (param $quarter i32) (param $stride i32)
    (local $itemB i32) (local $itemC i32) (local $itemD i32) (local $end i32) (local $at i32) (local $query v128)
    (local $rowA i32) (local $rowB i32) (local $rowC i32) (local $rowD i32)
    (local $a v128) (local $b v128) (local $c v128) (local $d v128)
    (local.set $end (i32.add (local.get $itemA) (local.get $quarter)))
    (loop $items
      (local.set $rowA (i32.load (local.get $itemA)))
      (local.set $rowB (i32.load (local.tee $itemB (i32.add (local.get $itemA) (local.get $quarter)))))
      (local.set $rowC (i32.load (local.tee $itemC (i32.add (local.get $itemB) (local.get $quarter)))))
      (local.set $rowD (i32.load (local.tee $itemD (i32.add (local.get $itemC) (local.get $quarter)))))
      (local.set $a (local.tee $b (local.tee $c (local.tee $d (v128.const i32x4 0 0 0 0)))))
      (local.set $at (i32.const 0))
      (loop $integers
        (local.set $query (v128.load (local.get $at)))
        (local.set $a (i32x4.add (local.get $a)
          (i32x4.dot_i16x8_s (local.get $query) (v128.load (i32.add (local.get $rowA) (local.get $at))))))
        (local.set $b (i32x4.add (local.get $b)
          (i32x4.dot_i16x8_s (local.get $query) (v128.load (i32.add (local.get $rowB) (local.get $at))))))
        (local.set $c (i32x4.add (local.get $c)
          (i32x4.dot_i16x8_s (local.get $query) (v128.load (i32.add (local.get $rowC) (local.get $at))))))
        (local.set $d (i32x4.add (local.get $d)
          (i32x4.dot_i16x8_s (local.get $query) (v128.load (i32.add (local.get $rowD) (local.get $at))))))
        (br_if $integers (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $stride))))
      (i32.store (local.get $itemA) (call $total (local.get $a)))
      (i32.store (local.get $itemB) (call $total (local.get $b)))
      (i32.store (local.get $itemC) (call $total (local.get $c)))
      (i32.store (local.get $itemD) (call $total (local.get $d)))
      (br_if $items (i32.lt_u (local.tee $itemA (i32.add (local.get $itemA) (i32.const 4))) (local.get $end))))))
