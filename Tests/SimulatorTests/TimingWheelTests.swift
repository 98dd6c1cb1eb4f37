import SquallCore
import Testing

@testable import SquallSimulator

struct TimingWheelTests {
    @Test(arguments: 0..<8 as Range<UInt64>) func popsByTimeThenInsertion(seed: UInt64) {
        var random = RandomStream(seed: seed)
        var wheel = TimingWheel<Int>()
        var (inserted, popped): ([(time: Instant, number: Int)], [Int]) = ([], [])
        var now = Instant.start
        for _ in 0..<300 {
            // Many share a time, and the delays span every level.
            let delay = Interval(nanoseconds: random.integer(below: 1 << random.integer(below: 50)))
            for _ in 0..<random.integer(below: 70) {
                let time = now + (random.chance(0.7) ? delay : Interval(nanoseconds: random.integer(below: 5000)))
                wheel.insert(inserted.count, at: time)
                inserted.append((time, inserted.count))
            }
            now = now + Interval(nanoseconds: random.integer(below: 1 << random.integer(below: 40)))
            while let (time, number) = wheel.pop(before: now) {
                #expect(time == inserted[number].time && time < now)
                popped.append(number)
            }
        }
        while let (_, number) = wheel.pop(before: .never) { popped.append(number) }
        #expect(popped == inserted.sorted { ($0.time, $0.number) < ($1.time, $1.number) }.map(\.number))
    }

    /// The simulator keeps what it is shown in room for 96.
    @Test(arguments: [1, 50, 5000, 1 << 30]) func aPreviewShowsAFewOfTheVeryNext(spread: Int) {
        var (random, total) = (RandomStream(seed: 1), 0)
        var wheel = TimingWheel<Int>()
        for number in 0..<3000 {
            wheel.insert(number, at: Instant(Interval(nanoseconds: random.integer(below: spread))))
        }
        while wheel.pop(before: .never) != nil {
            var shown: [Int] = []
            wheel.preview(about: 32) { shown.append($0) }
            let next = shown.compactMap { _ in wheel.pop(before: .never)?.1 }
            #expect(shown.count <= 96 && shown.sorted() == next.sorted())
            total += shown.count
        }
        #expect(total > 2000)
    }

    @Test func anAlarmNeedsANewEntryOnlyForAnEarlierDeadline() {
        var alarm = Alarm()
        let times = [5, 9, 3, 7].map { Instant(.seconds($0)) }
        #expect(times.map { alarm.set($0) } == [true, false, true, false])
        #expect([3, 5, 7].map { alarm.wake(at: Instant(.seconds($0))) } == [.later, .stale, .due])
    }
}
