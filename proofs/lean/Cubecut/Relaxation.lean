import Cubecut.Trained

/-!
# Bounds on a network by linear relaxation

A *floor* gives a lower bound on any weighted sum of a layer's values. From it follows the range of
each unit's sum z in the next layer, and over that range the unit's value is slope * z plus an
offset within known ends. That gives a floor for the next layer.
-/
namespace Cubecut

def scale (factor : Rat) (form : List Rat) : List Rat := form.map (factor * ·)

/-- `factor * a + b`, where a short list goes on with zeros. -/
def addScaled (factor : Rat) : List Rat → List Rat → List Rat
  | a :: as, b :: bs => (factor * a + b) :: addScaled factor as bs
  | as, [] => scale factor as
  | [], bs => bs

@[simp] theorem dot_nil_left : dot [] values = 0 := by simp [dot]
@[simp] theorem dot_nil_right : dot form [] = 0 := by simp [dot]

theorem dot_scale : dot (scale factor form) values = factor * dot form values := by
  induction form generalizing values <;> cases values <;> simp_all [scale, dot] <;> grind

theorem dot_addScaled :
    dot (addScaled factor a b) values = factor * dot a values + dot b values := by
  fun_induction addScaled factor a b generalizing values with
  | case1 _ _ _ _ ih => cases values <;> simp [dot, ih] <;> grind
  | case2 => grind [dot_scale, dot_nil_left]
  | case3 => grind [dot_nil_left]

structure Range where
  low : Rat
  high : Rat

abbrev Range.Has (range : Range) (z : Rat) : Prop := range.low ≤ z ∧ z ≤ range.high

/-- The least of `factor * z` in the range. -/
def Range.least (range : Range) (factor : Rat) : Rat :=
  factor * if 0 ≤ factor then range.low else range.high

theorem Range.least_le {range : Range} (h : range.Has z) (factor : Rat) :
    range.least factor ≤ factor * z := by
  unfold least
  split
  · exact Rat.mul_le_mul_of_nonneg_left h.1 ‹_›
  · have := Rat.mul_le_mul_of_nonneg_left h.2 (c := -factor) (by grind)
    grind

abbrev Floor := List Rat → Rat

def Floor.IsBelow (floor : Floor) (values : List Rat) : Prop := ∀ form, floor form ≤ dot form values

/-- The floor of interval arithmetic. -/
def boxFloor : List Range → Floor
  | range :: ranges, factor :: form => range.least factor + boxFloor ranges form
  | _, _ => 0

theorem boxFloor_isBelow (items : List α) (h : ∀ i, Range.Has (range i) (value i)) :
    Floor.IsBelow (boxFloor (items.map range)) (items.map value) := by
  intro form
  induction items generalizing form with
  | nil => simp [boxFloor]
  | cons i items ih =>
    obtain _ | ⟨factor, form⟩ := form
    · simp [boxFloor]
    · have := ih form
      have := Range.least_le (h i) factor
      simp only [List.map_cons, boxFloor, dot]
      grind

/-- A unit's value lies in `values`, and so does its value less slope * z in `offsets`. -/
structure Strip where
  unit : List Rat × Rat
  values : Range
  slope : Rat
  offsets : Range

/-- About that of the chord, with a small denominator. Any from 0 to 1 would do. -/
def chordSlope (sums : Range) : Rat :=
  max 0 (min 1 (mkRat (sums.high / (sums.high - sums.low) * 2 ^ 30).floor (2 ^ 30)))

def Activation.strip (activation : Activation) (unit : List Rat × Rat) (sums : Range) : Strip :=
  let values := ⟨activation.apply sums.low, activation.apply sums.high⟩
  match activation with
  | linear => ⟨unit, values, 1, 0, 0⟩
  | step => ⟨unit, values, 0, values⟩
  | relu =>
    if 0 ≤ sums.low then ⟨unit, values, 1, 0, 0⟩
    else if sums.high ≤ 0 then ⟨unit, values, 0, 0, 0⟩
    else
      let slope := chordSlope sums
      ⟨unit, values, slope, 0, max (-slope * sums.low) ((1 - slope) * sums.high)⟩

structure Strip.Has (strip : Strip) (z value : Rat) : Prop where
  values : strip.values.Has value
  offsets : strip.offsets.Has (value - strip.slope * z)

theorem Activation.strip_unit (activation : Activation) :
    (activation.strip unit sums).unit = unit := by
  cases activation <;> grind [strip]

theorem Activation.strip_has (activation : Activation) (h : Range.Has sums z) :
    (activation.strip unit sums).Has z (activation.apply z) := by
  cases activation with
  | linear | step => constructor <;> simp only [strip, apply, Range.Has] <;> grind
  | relu =>
    have inside : 0 ≤ chordSlope sums ∧ 0 ≤ 1 - chordSlope sums := by grind [chordSlope]
    simp only [strip]
    generalize chordSlope sums = slope at inside
    have := Rat.mul_le_mul_of_nonneg_left h.1 inside.1
    have := Rat.mul_le_mul_of_nonneg_left h.2 inside.2
    have := fun le : z ≤ 0 => Rat.mul_le_mul_of_nonneg_left le inside.1
    have := fun le : 0 ≤ z => Rat.mul_le_mul_of_nonneg_left le inside.2
    repeat' split
    all_goals constructor <;> simp only [apply, Range.Has] <;> grind

/-- From weights on some units to weights on the layer before them, and a constant. -/
def back : List Strip → List Rat → List Rat × Rat
  | strip :: strips, factor :: form =>
    let (earlier, constant) := back strips form
    let weight := factor * strip.slope
    (if weight = 0 then earlier else addScaled weight strip.unit.1 earlier,
      weight * strip.unit.2 + strip.offsets.least factor + constant)
  | _, _ => ([], 0)

theorem back_le (items : List α) {strip : α → Strip}
    (h : ∀ i, (strip i).Has (dot (strip i).unit.1 values + (strip i).unit.2) (value i)) :
    dot (back (items.map strip) form).1 values + (back (items.map strip) form).2 ≤
      dot form (items.map value) := by
  induction items generalizing form with
  | nil => simp [back]; grind
  | cons i items ih =>
    obtain _ | ⟨factor, form⟩ := form
    · simp [back]; grind
    · have := @ih form
      have := Range.least_le (h i).offsets factor
      simp only [List.map_cons, back, dot]
      split
      next zero =>
        have := congrArg (· * (dot (strip i).unit.1 values + (strip i).unit.2)) zero
        simp only [Rat.zero_mul] at this
        rw [zero]
        grind
      next =>
        rw [dot_addScaled]
        grind

def Layer.strip (layer : Layer) (floor : Floor) (unit : List Rat × Rat) : Strip :=
  layer.activation.strip unit ⟨floor unit.1 + unit.2, unit.2 - floor (unit.1.map (-·))⟩

/-- The better of the relaxation and of intervals. -/
def floorAfter (floor : Floor) (strips : List Strip) : Floor := fun form =>
  let (earlier, constant) := back strips form
  max (floor earlier + constant) (boxFloor (strips.map (·.values)) form)

theorem floorAfter_isBelow (layer : Layer) (h : Floor.IsBelow floor values) :
    Floor.IsBelow (floorAfter floor (layer.units.map (layer.strip floor))) (layer.apply values) := by
  have has unit : (layer.strip floor unit).Has (dot unit.1 values + unit.2)
      (layer.activation.apply (dot unit.1 values + unit.2)) := by
    have := h unit.1
    have opposite := h (scale (-1) unit.1)
    rw [dot_scale, show scale (-1) unit.1 = unit.1.map (-·) by simp [scale, Rat.neg_mul]] at opposite
    exact Activation.strip_has _ (by grind)
  intro form
  have relaxed := back_le layer.units (form := form) (strip := layer.strip floor) (values := values)
    fun unit => by simpa only [Layer.strip, Activation.strip_unit] using has unit
  have boxed := boxFloor_isBelow layer.units (fun unit => (has unit).values) form
  have := h (back (layer.units.map (layer.strip floor)) form).1
  simp only [floorAfter, Layer.apply, List.map_map, Function.comp_def]
  grind

/-- Hands the floor after these layers to `use`. So each layer's strips are worked out just once. -/
def withFloor (use : Floor → Bool) (floor : Floor) : List Layer → Bool
  | [] => use floor
  | layer :: layers => withFloor use (floorAfter floor (layer.units.map (layer.strip floor))) layers

theorem exists_floor (used : withFloor use floor layers) (h : Floor.IsBelow floor values) :
    ∃ last, use last ∧ Floor.IsBelow last (layers.foldl Layer.apply values) := by
  induction layers generalizing floor values with
  | nil => exact ⟨floor, used, h⟩
  | cons layer layers ih => exact ih used (floorAfter_isBelow layer h)

end Cubecut
